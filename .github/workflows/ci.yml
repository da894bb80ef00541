name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  installed:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - {python: "3.11", from: git, versions: newest}
          - {python: "3.13", from: git, versions: pinned}
          - {python: "3.13", from: wheel, versions: newest}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/installed ${{ matrix.from }} ${{ matrix.versions }}

  # Publishes the committed study when the workflow is run by hand. Set the repository's Pages source to GitHub Actions.
  pages:
    if: github.event_name == 'workflow_dispatch'
    needs: checks
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    concurrency: pages
    permissions:
      contents: read
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.publish.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - run: gunzip docs/results/*/report.html.gz
      - run: cp docs/results/regression/report.html docs/results/index.html
      - uses: actions/upload-pages-artifact@v3
        with:
          path: docs/results
      - id: publish
        uses: actions/deploy-pages@v4
