site_name: devmetrics
site_description: Evaluation metrics for PyTorch and libtorch
site_dir: build/site
use_directory_urls: false

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  custom_dir: scripts/manual/theme
  font: false  # so that a page loads nothing from elsewhere
  features: [navigation.tabs, navigation.top, search.highlight, toc.follow]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
extra_css: [manual.css]

markdown_extensions:
  - attr_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # GitHub's anchors, so that a link works there and here.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

hooks:
  - scripts/manual/repository_files.py
  - scripts/manual/python_reference.py
  - scripts/manual/cpp_reference.py

plugins:
  - search:
      # It finds a name in a call, or after a module or a namespace.
      separator: '[\s\-_,:!=\[\]()"`/]+|\.(?!\d)'
  - mkdocstrings:
      handlers:
        python:
          paths: [bindings]
          options:
            extensions: [scripts/manual/native_docstrings.py]
            docstring_style: null
            filters: ["!^_", "^__init__$"]
            inherited_members: true
            members_order: alphabetical
            merge_init_into_class: true
            line_length: 88
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: README.md
  - Guide:
      - docs/install.md
      - docs/metrics.md
      - docs/weights.md
      - docs/intervals.md
      - docs/tables.md
      - docs/migration.md
      - docs/own_metric.md
      - By task:
          - docs/classes.md
          - docs/regression.md
          - docs/images.md
          - docs/compare.md
          - docs/segmentation.md
          - docs/detection.md
          - docs/generative.md
          - docs/distributions.md
          - docs/text.md
          - docs/retrieval.md
          - docs/audio.md
      - Devices:
          - docs/placement.md
          - docs/ranks.md
          - docs/cuda.md
      - About:
          - docs/performance.md
          - docs/limits.md
          - docs/architecture.md
  - Python reference:
      - All metrics: docs/reference.md
      - Metrics by family:
          - Aggregates: python/metrics/aggregates.md
          - Audio: python/metrics/audio.md
          - Classification: python/metrics/classes.md
          - Clustering: python/metrics/clustering.md
          - Confidence intervals: python/metrics/intervals.md
          - Curves: python/metrics/curves.md
          - Detection: python/metrics/detection.md
          - Distributions: python/metrics/distributions.md
          - Fairness: python/metrics/fairness.md
          - Generative models: python/metrics/generative.md
          - Image quality: python/metrics/images.md
          - Medians and rank correlations: python/metrics/order.md
          - Perceptual distance: python/metrics/perceptual.md
          - Regression errors: python/metrics/errors.md
          - Regression fit: python/metrics/fit.md
          - Retrieval: python/metrics/retrieval.md
          - Running windows: python/metrics/windows.md
          - Segmentation: python/metrics/segmentation.md
          - Text: python/metrics/text.md
          - Text embeddings: python/metrics/embeddings.md
      - Base classes and tools: python/api.md
      - Functions: python/functional.md
      - Frameworks: python/frameworks.md
      - Testing: python/testing.md
  - C++ reference: cpp/index.md
