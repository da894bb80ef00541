"""The dataset sources, by the YAML key that selects each."""

from benchmarks.datasets.files.source import FileSource
from benchmarks.datasets.noise_source import NoiseSource
from benchmarks.datasets.openml.source import OpenMLDataset, OpenMLSuite, OpenMLTask
from benchmarks.datasets.rdatasets_source import RdatasetsSource
from benchmarks.datasets.source import Source

SOURCES: dict[str, type[Source]] = {
    "openml_task": OpenMLTask,
    "openml_dataset": OpenMLDataset,
    "openml_suite": OpenMLSuite,
    "rdatasets": RdatasetsSource,
    "noise": NoiseSource,
    "file": FileSource,
}
