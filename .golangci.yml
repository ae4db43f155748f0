version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, lll, misspell, nilerr, unconvert, wastedassign]
  settings:
    staticcheck:
      dot-import-whitelist:
        - runexp/internal/testenv
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
    # Imports point down the table in docs/architecture.md. Each rule names the packages that lie above some files.
    depguard:
      rules:
        course:
          files: ["${config-path}/course/**"]
          deny: [{ pkg: runexp/experiments }]
        results:
          files: ["${config-path}/results/**"]
          deny: [{ pkg: runexp/experiments }, { pkg: runexp/course }]
        grader:
          files: ["${config-path}/grader/**"]
          deny: [{ pkg: runexp/experiments }, { pkg: runexp/course }, { pkg: runexp/results }]
        train:
          files: ["${config-path}/train/**"]
          deny:
            - pkg: runexp/experiments
            - pkg: runexp/course
            - pkg: runexp/results
            - pkg: runexp/grader
        models:
          files: ["${config-path}/models/**"]
          deny:
            - pkg: runexp/experiments
            - pkg: runexp/course
            - pkg: runexp/results
            - pkg: runexp/grader
            - pkg: runexp/train
        sampling:
          files: ["${config-path}/sampling/**"]
          deny:
            - pkg: runexp/experiments
            - pkg: runexp/course
            - pkg: runexp/results
            - pkg: runexp/grader
            - pkg: runexp/train
            - pkg: runexp/models
        data:
          files: ["${config-path}/data/**"]
          deny:
            - pkg: runexp/experiments
            - pkg: runexp/course
            - pkg: runexp/results
            - pkg: runexp/grader
            - pkg: runexp/train
            - pkg: runexp/models
            - pkg: runexp/sampling
        internal:
          files: ["${config-path}/internal/**"]
          deny:
            - pkg: runexp/experiments
            - pkg: runexp/course
            - pkg: runexp/results
            - pkg: runexp/grader
            - pkg: runexp/train
            - pkg: runexp/models
            - pkg: runexp/sampling
            - pkg: runexp/data
        no-graders-in-results:
          files: ["${config-path}/results/**"]
          deny: [{ pkg: runexp/grader }, { pkg: runexp/train }]
        no-layout-in-scores:
          files: ["${config-path}/results/internal/scores/**"]
          deny: [{ pkg: runexp/internal/table }, { pkg: runexp/internal/figure }]
        pure-plan:
          files: ["${config-path}/experiments/internal/plan/**"]
          deny: [{ pkg: runexp/experiments/internal/stored }, { pkg: runexp/internal/devices }, { pkg: os }]
formatters:
  enable: [gofmt]
