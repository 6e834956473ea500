version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, noctx, revive, rowserrcheck, unconvert, unparam]
  settings:
    depguard:
      rules:
        core:
          files: ["**/orchestrator/*.go", "**/completion/*.go", "!$test"]
          deny:
            - { pkg: net/http, desc: the core knows no HTTP }
            - { pkg: database/sql, desc: the core knows no SQL }
            - { pkg: github.com/chromedp, desc: the core knows no browser }
            - { pkg: github.com/parley-chat/parley/adapters, desc: the core declares what it needs }
            - { pkg: github.com/parley-chat/parley/internal, desc: the core declares what it needs }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
