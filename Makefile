# Go is all that these targets need. They fetch and build the rest.

.DEFAULT_GOAL := help
.PHONY: help build test test-extended test-image e2e-kind image push-image chaos bench simulate lint generate demo up down

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/regatta, bin/kubectl-regatta and bin/regatta-sandbox
	@echo "Building. The first build compiles Kubernetes' libraries and takes some minutes."
	go build -o bin/ ./cmd/...

# The property tests repeat exactly. RAPID_SEED=0 picks new cases, and RAPID_CHECKS says how many.
export RAPID_SEED ?= 1

test: build ## Run the unit tests, and the end-to-end tests on a local fleet
	@bin/regatta-sandbox fetch
	@echo "Testing. The package e2e starts real API servers, and prints nothing for some minutes."
	go test -timeout 30m ./...

# An extended test has the build tag "extended" and a name that starts with TestExtended.
test-extended: bin/helm ## Run the tests that need other programs, such as Kueue and Helm
	@packages=$$(grep -rl --include='*_test.go' '^//go:build extended' . | sed 's,/[^/]*$$,,' | sort -u); \
	if [ -z "$$packages" ]; then echo "There are no extended tests."; \
	else $(MAKE) build && bin/regatta-sandbox fetch --kueue --operators && go test -tags extended -timeout 40m -run '^TestExtended' $$packages; fi
	go test -C tools/image ./...

test-image: image bin/helm ## Run the chart's tests with the binary that is in the image
	rm -rf bin/image-root && mkdir bin/image-root
	tar -xOf bin/image.tar --wildcards '*.tar.gz' | tar -xz -C bin/image-root
	REGATTA_E2E_BINARY=$(abspath bin/image-root/regatta) go test -tags extended -count 1 -run '^TestExtended(InstallGuide|Chart)' ./e2e

e2e-kind: image bin/helm ## Install the chart on three kind clusters and test them; needs Docker
	IMAGE=$(IMAGE) bash e2e/kind/run.sh

bench: build ## Measure Regatta beside stock Kueue and the limit; BENCH="-runs 1 -only fleet" does less
	@bin/regatta-sandbox fetch --kueue
	go run ./e2e/bench -regatta $(abspath bin/regatta) $(BENCH)

simulate: ## Put the hub's decisions through a million seeded histories of faults
	go test -timeout 0 -count 1 -v ./hub/internal/simulation -run '^TestSimulation$$' -seeds 1000000

IMAGE ?= ghcr.io/regatta-fleet/regatta:dev
ARCHITECTURES ?= amd64 arm64

bin/linux-%/regatta: FORCE
	CGO_ENABLED=0 GOOS=linux GOARCH=$* go build -trimpath -ldflags '-s -w' -o $@ ./cmd/regatta
FORCE:

image: bin/linux-$(shell go env GOARCH)/regatta ## Build the image for this machine's architecture, as bin/image.tar
	go run -C tools/image . -archive $(abspath bin/image.tar) $(IMAGE) $(abspath $^)

push-image: $(ARCHITECTURES:%=bin/linux-%/regatta) ## Build the image for amd64 and arm64, and push it to IMAGE
	go run -C tools/image . $(IMAGE) $(abspath $^)

HELM_VERSION := 4.2.0

bin/helm:
	@mkdir -p bin
	@if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p $(abspath bin/.helm) -c conda-forge kubernetes-helm=$(HELM_VERSION) && ln -sf .helm/bin/helm $@; \
	else GOBIN=$(abspath bin) go install helm.sh/helm/v4/cmd/helm@v$(HELM_VERSION); fi

chaos: build ## Run 500 Jobs while controllers are killed and links cut; SEED=N repeats the faults
	@bin/regatta-sandbox fetch
	go test ./e2e -count 1 -timeout 1h -v -run '^TestChaos$$' -chaos.jobs 500 -chaos.seed $(or $(SEED),0)

GOLANGCI_LINT ?= bin/golangci-lint

bin/golangci-lint: tools/lint/go.mod
	@echo "Building golangci-lint, once. This takes some minutes."
	go build -C tools/lint -o $(abspath $@) github.com/golangci/golangci-lint/v2/cmd/golangci-lint

lint: $(GOLANGCI_LINT) ## Run the linters, which also hold the import and purity rules
	$(GOLANGCI_LINT) run ./...

CRDS := charts/regatta/manifests/crds
OPTIONS := charts/regatta/manifests/options
# controller-gen has no marker for a conversion webhook, so it is appended to these.
CONVERTED := clusterqueues cohorts localqueues multikueueclusters workloads

bin/controller-gen: tools/controller-gen/go.mod
	go build -C tools/controller-gen -o $(abspath $@) sigs.k8s.io/controller-tools/cmd/controller-gen

generate: bin/controller-gen ## Regenerate the CRDs and deep-copy functions from the Go types
	bin/controller-gen object paths=./api/...
	bin/controller-gen crd paths=./api/kueue/... paths=./api/regatta/... output:crd:dir=$(CRDS)
	bin/controller-gen crd paths=./api/armada/... output:crd:dir=$(OPTIONS)/armada/hub
	bin/controller-gen crd paths=./api/mcad/... output:crd:dir=$(OPTIONS)/mcad/hub
	bin/controller-gen crd paths=./api/kubeslice/controller/... output:crd:dir=$(OPTIONS)/kubeslice/hub
	bin/controller-gen crd paths=./api/kubeslice/networking/v1alpha1 output:crd:dir=$(OPTIONS)/kubeslice/worker
	@for kind in $(CONVERTED); do cat tools/controller-gen/conversion.yaml >> $(CRDS)/kueue.x-k8s.io_$$kind.yaml; done
	bin/controller-gen object crd paths=./internal/autoscaling output:crd:dir=internal/sandbox/autoscaler

demo: build ## Race a dozen Jobs across three local workers, then clean up
	@bin/regatta-sandbox demo

up: build ## Start a local fleet to play with
	@bin/regatta-sandbox up --detach

down: ## Stop that fleet
	@test -x bin/regatta-sandbox || $(MAKE) build
	@bin/regatta-sandbox down
