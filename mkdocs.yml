site_name: forecaster
site_dir: build/manual
use_directory_urls: false
hooks: [scripts/manual.py]
watch: [CHANGELOG.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # The reader's own, so that nothing is loaded from elsewhere.
  icon:
    logo: material/barley
  palette:
    primary: teal
    accent: teal
  features: [content.code.copy, navigation.footer, search.highlight]
extra_css: [manual.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search:
      # So that "noaa" finds `[feeds.noaa]`.
      separator: '[\s\-.,:=/()\[\]"]+'
      pipeline: [stopWordFilter, trimmer]
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_if_no_docstring: true
            show_source: false
            show_overloads: false
            show_bases: false
            show_labels: false
            separate_signature: true
            show_signature_annotations: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_", "!^model_config$"]

nav:
  - Start here: index.md
  - Tutorial: tutorial.md
  - For county agents: [results.md, map.md, scouting.md]
  - For the operator:
      - deployment.md
      - running.md
      - troubleshooting.md
      - As you need them:
          [mail.md, publishing.md, reports.md, grid.md, any-place.md, bulletin.md, seasons.md, scaling.md]
  - For researchers:
      [python.md, verify.md, training.md, disease-files.md, fit-infection.md, fit-events.md]
  - For developers: [feed.md, architecture.md]
  - Diseases:
      - All diseases: diseases.md
      - diseases/nlb.md
      - diseases/tar_spot.md
      - diseases/gray_leaf_spot.md
      - diseases/white_mold.md
      - diseases/frogeye.md
      - diseases/late_blight.md
      - diseases/hutton.md
      - diseases/early_blight.md
      - diseases/tomcast.md
      - diseases/beet_cercospora.md
  - Reference:
      - commands.md
      - python-reference.md
      - config.md
      - sites.md
      - tables.md
      - alerts.md
      - service.md
      - weather-files.md
      - weather-feeds.md
      - grid-sources.md
  - Method:
      - scoring.md
      - weather-repairs.md
      - fhb-model.md
      - flowering.md
      - infection.md
      - fit-method.md
      - shah2014.md
  - Validation and speed:
      - Head blight: validation/head-blight.md
      - Other diseases: validation/diseases.md
      - Weather: validation/weather.md
      - Fitting: validation/fitting.md
      - The service: validation/service.md
      - performance.md
      - component-speed.md
  - The project: [CHANGELOG.md, credits.md, Licence: LICENSE.md]
