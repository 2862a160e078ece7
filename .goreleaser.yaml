# Builds the command-line tools. docs/releasing.md has the image and the chart too.
version: 2
project_name: regatta

builds:
  - id: regatta
    main: ./cmd/regatta
    binary: regatta
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - id: kubectl-regatta
    main: ./cmd/kubectl-regatta
    binary: kubectl-regatta
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - id: regatta-sandbox
    main: ./cmd/regatta-sandbox
    binary: regatta-sandbox
    goos: [linux]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    # Only Linux has the sandbox.
    allow_different_binary_count: true

release:
  github: {owner: regatta-fleet, name: regatta}
  draft: true
