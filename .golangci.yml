version: "2"

run:
  build-tags: [extended]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/regatta-fleet/regatta]

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - funlen
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - importas
    - intrange
    - loggercheck
    - makezero
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - unconvert
    - usestdlibvars
    - wastedassign

  settings:
    # Imports run one way: api <- internal, kubeconfigs <- worker <- hub <- cmd, e2e.
    depguard:
      rules:
        everywhere:
          deny:
            - {pkg: sigs.k8s.io/kueue, desc: "Regatta has its own types for Kueue's API"}
            - {pkg: sigs.k8s.io/jobset, desc: &foreign "another job system's kinds are read through a JobKind"}
            - {pkg: github.com/kubeflow, desc: *foreign}
            - {pkg: github.com/ray-project, desc: *foreign}
            - {pkg: github.com/project-codeflare, desc: *foreign}
            - {pkg: github.com/armadaproject, desc: "Regatta has its own types for Armada's API"}
            - {pkg: github.com/kubeslice, desc: "Regatta has its own types for KubeSlice's API"}
            - {pkg: github.com/onsi, desc: "tests use testing and go-cmp"}
            - {pkg: github.com/stretchr/testify, desc: "tests use testing and go-cmp"}
        api:
          files: ["${config-path}/api/**", "!$test"]
          allow: [github.com/regatta-fleet/regatta/api, k8s.io/client-go/tools/clientcmd/api]
          list-mode: lax
          deny:
            - {pkg: github.com/regatta-fleet/regatta, desc: "api holds only types"}
            - {pkg: k8s.io/client-go, desc: "api holds only types"}
            - {pkg: sigs.k8s.io/controller-runtime, desc: "api holds only types"}
        shared:
          files: ["${config-path}/internal/**", "${config-path}/kubeconfigs/**", "${config-path}/charts/**"]
          deny:
            - {pkg: github.com/regatta-fleet/regatta/worker, desc: "worker builds on this package"}
            - {pkg: github.com/regatta-fleet/regatta/hub, desc: "hub builds on this package"}
        worker:
          files: ["${config-path}/worker/**"]
          deny:
            - {pkg: github.com/regatta-fleet/regatta/hub, desc: "a hub plugs in through worker.Federation"}
        product:
          files:
            - "!$test"
            - "!${config-path}/e2e/**"
            - "!${config-path}/internal/sandbox/**"
            - "!${config-path}/cmd/regatta-sandbox/**"
          deny:
            - {pkg: github.com/regatta-fleet/regatta/internal/sandbox, desc: "the sandbox is never linked into regatta"}
            - {pkg: go.etcd.io, desc: "only the sandbox runs etcd"}
            - {pkg: github.com/virtual-kubelet, desc: "only the sandbox runs kubelets"}
        pure:
          files:
            - "!$test"
            - "${config-path}/internal/admit/**"
            - "${config-path}/internal/budget/**"
            - "${config-path}/internal/decode/**"
            - "${config-path}/internal/jobs/**"
            - "${config-path}/internal/memo/**"
            - "${config-path}/internal/phrase/**"
            - "${config-path}/internal/quota/**"
            - "${config-path}/internal/topology/**"
            - "${config-path}/internal/views/**"
            - "!${config-path}/internal/views/client.go"
            - "${config-path}/internal/workload/**"
            - "${config-path}/worker/internal/conversion/**"
            - "${config-path}/worker/internal/validation/**"
            - "${config-path}/hub/internal/overview/**"
            - "${config-path}/hub/internal/placement/**"
            - "${config-path}/hub/internal/race/**"
            - "${config-path}/hub/internal/summary/**"
            - "${config-path}/hub/internal/why/**"
          list-mode: lax
          allow:
            - github.com/regatta-fleet/regatta/api
            - github.com/regatta-fleet/regatta/internal/admit
            - github.com/regatta-fleet/regatta/internal/budget
            - github.com/regatta-fleet/regatta/internal/decode
            - github.com/regatta-fleet/regatta/internal/jobs$
            - github.com/regatta-fleet/regatta/internal/jobs/
            - github.com/regatta-fleet/regatta/internal/memo
            - github.com/regatta-fleet/regatta/internal/phrase
            - github.com/regatta-fleet/regatta/internal/quota
            - github.com/regatta-fleet/regatta/internal/topology
            - github.com/regatta-fleet/regatta/internal/views
            - github.com/regatta-fleet/regatta/internal/workload
            - github.com/regatta-fleet/regatta/hub/internal/placement
            - github.com/regatta-fleet/regatta/hub/internal/race
            - net/url
          deny: &impure
            - {pkg: github.com/regatta-fleet/regatta, desc: "a pure package imports only pure packages"}
            - {pkg: k8s.io/client-go, desc: "a pure package has no client"}
            - {pkg: sigs.k8s.io/controller-runtime, desc: "a pure package has no client"}
            - {pkg: k8s.io/utils/clock, desc: "a pure package is given the time"}
            - {pkg: k8s.io/apimachinery/pkg/util/wait, desc: "a pure package is given the time"}
            - {pkg: math/rand, desc: &random "a pure package decides the same way each time"}
            - {pkg: crypto/rand, desc: *random}
            - {pkg: k8s.io/apimachinery/pkg/util/rand, desc: *random}
            - {pkg: k8s.io/apimachinery/pkg/util/uuid, desc: *random}
            - {pkg: github.com/google/uuid, desc: *random}
            - {pkg: net, desc: &io "a pure package does no I/O"}
            - {pkg: os, desc: *io}
            - {pkg: syscall, desc: *io}
            - {pkg: database, desc: *io}
            - {pkg: log, desc: *io}
            - {pkg: k8s.io/klog, desc: *io}
        # It takes types and pure functions from two packages that also do I/O.
        facts:
          files: ["!$test", "${config-path}/hub/internal/history/facts/**"]
          list-mode: lax
          allow: [github.com/regatta-fleet/regatta/]
          deny: *impure

    # For the pure packages and each decide.go only: see the exclusions below.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: a pure package is given the time
        - pattern: ^v1\.(Now|NowMicro)$
          pkg: ^k8s\.io/apimachinery/pkg/apis/meta/v1$
          msg: a pure package is given the time
        - pattern: ^meta\.SetStatusCondition$
          msg: it reads the clock unless it is given a time; use workload.SetCondition
        - pattern: ^(fmt\.Print.*|print|println)$
          msg: a pure package does no I/O

    funlen:
      lines: 80
      statements: -1
    gocritic:
      disabled-checks: [ifElseChain]
    importas:
      no-unaliased: true
      alias:
        - {pkg: github.com/regatta-fleet/regatta/api/armada/v1alpha1, alias: armadaapi}
        - {pkg: github.com/regatta-fleet/regatta/api/config/v1beta2, alias: config}
        - {pkg: github.com/regatta-fleet/regatta/api/kubeslice/controller/v1alpha1, alias: kubeslice}
        - {pkg: github.com/regatta-fleet/regatta/api/kubeslice/networking/v1alpha1, alias: sliceworker}
        - {pkg: github.com/regatta-fleet/regatta/api/mcad/v1alpha1, alias: mcad}
        - {pkg: github.com/regatta-fleet/regatta/api/kueue/v1beta2, alias: kueue}
        - {pkg: github.com/regatta-fleet/regatta/api/regatta/v1alpha1, alias: regatta}
    modernize:
      # Kubernetes' generators read omitempty on a struct to mean optional.
      disable: [omitzero]
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(internal/(admit|budget|decode|jobs|memo|phrase|quota|topology|views|workload)|worker/internal/(conversion|validation)|hub/internal/(history/facts|overview|placement|race|summary|why))/|/decide\.go$
      # The one caller that gives it a time.
      - linters: [forbidigo]
        path: ^internal/workload/state\.go$
        text: SetStatusCondition
      - linters: [forbidigo, funlen]
        path: _test\.go$
