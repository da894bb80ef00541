"""Tables from CSV, TSV, Parquet and Excel files, as people really save them."""
