# `make docs` builds this. The navigation comes from docs/index.md.
site_name: Reynard
site_description: The manual of Reynard, a multiplayer game server in Python
docs_dir: ..
site_dir: ../../build/site
exclude_docs: |
  /site/*
  !/site/style.css
extra_css: [site/style.css]
strict: true
use_directory_urls: false
hooks: [navigation.py, sources.py, fences.py, ranking.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  # Otherwise each page would fetch fonts from Google.
  font: false
  icon:
    logo: material/paw
  features: [content.code.copy, navigation.footer, navigation.top, search.highlight, toc.follow]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: deep orange, accent: deep orange}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: deep orange, accent: deep orange}

extra:
  generator: false

plugins:
  # A dot separates words too, so that `createRoom` finds `api.createRoom`.
  - search: {separator: '[\s\-,:!=\[\]()"`/.@]+'}

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that git hosts make.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
