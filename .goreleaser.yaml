# "make release" builds all this into dist/ and publishes nothing.
version: 2
project_name: hookpin

builds:
  - &build
    id: packed
    main: ./cmd/hookpin
    binary: hookpin
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # The same binaries under the names that "hookpin init --vendor" looks for in a release folder.
  - <<: *build
    id: bare
    binary: "hookpin-{{ .Os }}-{{ .Arch }}"
    no_unique_dist_dir: true

archives:
  - id: packed
    ids: [packed]
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, "*.md", docs/*]
  - id: bare
    ids: [bare]
    formats: [binary]
    name_template: "{{ .Binary }}"

nfpms:
  - ids: [packed]
    formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The hookpin authors
    description: Checks Claude Code's tool calls against a policy and pins MCP tool definitions
    license: MIT
    section: devel
    contents:
      - { src: LICENSE, dst: /usr/share/doc/hookpin/copyright }
      - { src: "*.md", dst: /usr/share/doc/hookpin/ }
      - { src: docs, dst: /usr/share/doc/hookpin/docs, type: tree }

checksum:
  name_template: checksums.txt

changelog:
  disable: true # CHANGELOG.md is written for readers, not generated.

release:
  draft: true
