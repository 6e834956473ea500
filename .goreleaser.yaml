version: 2
project_name: parley
# Under a folder that git already ignores.
dist: .task/dist

builds:
  - main: ./cmd/parley
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CONTRIBUTING.md, docs]

checksum:
  name_template: checksums.txt

release:
  draft: true
