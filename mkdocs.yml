site_name: imbench
site_description: A reproducible benchmark harness for imbalanced classification
use_directory_urls: false  # so that the built site also works from a folder, without a server

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]

hooks: [docs/site_hooks.py]
exclude_docs: "*.py\n__pycache__/"

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: /results/

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc: {permalink: true, toc_depth: 2}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [methods, datasets, runner, reports]
          options:
            allow_inspection: false
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Start: index.md
  - Tutorials:
      - tutorial-paper.md
      - tutorial-method.md
      - Decide on your data: tutorial-decide.md
  - Running experiments:
      - configuration.md
      - python.md
      - adding-a-method.md
      - protocol.md
      - metrics.md
      - review.md
      - leaderboard.md
      - long-runs.md
      - tuning.md
  - Data:
      - own-data.md
      - files.md
      - preparing.md
      - datasets.md
  - Reports:
      - results.md
      - outputs.md
      - statistics.md
      - print.md
      - sharing.md
  - Methods:
      - snn-dpc-of.md
      - dpec.md
      - dp-svm.md
      - baselines.md
      - rivals.md
      - controls.md
      - blend.md
      - c45.md
  - API reference:
      - api/runner.md
      - api/methods.md
      - api/datasets.md
      - api/reports.md
      - api/statistics.md
  - Project:
      - performance.md
      - architecture.md
      - CONTRIBUTING.md
      - CHANGELOG.md
