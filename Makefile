# Nearly every target sets up .venv from requirements.lock first.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
INSTALL_LOCK := $(BIN)/pip install --quiet --no-deps --requirement requirements.lock
PMLB_CACHE ?= pmlb_cache
BENCHMARK_DIR ?= results/benchmark
# The shipped studies that `make evidence` extends. There is also `catboost`.
STUDIES ?= paper practical searches
GRIDS ?= presets/networks.yaml presets/networks-auc.yaml presets/hyperband.yaml
# This limits the algorithms, as in: make benchmark-tuning ALGORITHMS="LinearSVC XGBRegressor"
ALGORITHMS ?=
LOWEST := .snakemake/test-lowest
# LightGBM 4.6 warns about feature names at every prediction, which one test forbids.
LOWEST_TESTS ?= tests/api/test_callback.py tests/audits tests/core/test_operating_system.py \
	tests/data/column_types tests/data/reading tests/decisions/test_scorers.py \
	tests/decisions/train/test_fitting.py tests/decisions/user_model/test_space.py tests/metrics \
	tests/models/test_adapters.py tests/models/test_libraries.py tests/search \
	tests/tuning/train/test_replicate.py \
	tests/workflow/test_targets.py::test_plain_scikit_learn_reproduces_every_row \
	--deselect "tests/models/test_libraries.py::test_finding_the_rounds_uses_nothing_deprecated[LightGBM]"

.PHONY: demo test test-quick versions check docs schema lock
.PHONY: test-conda test-slurm test-install test-lowest
.PHONY: benchmark benchmark-decide benchmark-tuning benchmark-nn benchmark-scale
.PHONY: portfolio widening forecast evidence evidence-estimates evidence-networks truth autogluon long-searches

demo: $(READY)
	$(BIN)/tuneworth run --configfile presets/demo.yaml
	$(BIN)/tuneworth evidence --report results/evidence

test: $(READY)
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

test-quick: $(READY)
	$(BIN)/pytest -n auto -m "not slow and not conda and not slurm and not install"

# After an edit to training code that changes no result. CONTRIBUTING.md explains it.
versions: $(READY)
	$(BIN)/pytest tests/workflow/test_upgrades.py -k gives_the_golden_records
	$(BIN)/python tests/releases.py versions

check: $(READY) docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint
	$(BIN)/lint-imports

# Builds the manual in site/, and fails on any warning, such as a broken link.
docs: $(READY)
	$(BIN)/mkdocs build --strict

test-conda: $(READY)
	$(BIN)/pytest -m conda -rs

test-slurm: $(READY)
	$(BIN)/pytest -m slurm -rs

# Installs the wheel and the git URL, with and without the extra `networks`. It is quicker with uv.
test-install: $(READY)
	$(BIN)/pytest -m install

# Needs uv. Runs the tests that lean most on other libraries, with the lowest versions allowed.
# The extra `networks` comes last, because it needs a later NumPy.
test-lowest:
	uv venv --quiet --clear --python 3.11 $(LOWEST)
	uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable .
	uv pip install --quiet --python $(LOWEST) pytest openpyxl
	$(LOWEST)/bin/pytest $(LOWEST_TESTS)
	uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable ".[networks]"
	$(LOWEST)/bin/pytest tests/networks/train/test_network.py tests/networks/train/test_export.py

benchmark: benchmark-decide benchmark-tuning benchmark-nn benchmark-scale

benchmark-decide: export OMP_NUM_THREADS = 1
benchmark-decide: $(READY)
	$(BIN)/pip install --quiet --no-deps --requirement benchmarks/decide/requirements.txt
	$(BIN)/python benchmarks/decide/run.py --output $(BENCHMARK_DIR)/decide --pmlb-cache $(PMLB_CACHE)
	$(BIN)/python benchmarks/decide/stop_advice.py --output $(BENCHMARK_DIR)/stop --pmlb-cache $(PMLB_CACHE)
	$(BIN)/python benchmarks/decide/proposals.py --output $(BENCHMARK_DIR)/proposals --pmlb-cache $(PMLB_CACHE)
	$(BIN)/python benchmarks/decide/own_pipelines.py --output $(BENCHMARK_DIR)/own --pmlb-cache $(PMLB_CACHE)
	$(BIN)/python benchmarks/decide/limits.py --output $(BENCHMARK_DIR)/limits --pmlb-cache $(PMLB_CACHE)
	$(BIN)/python benchmarks/decide/time_coverage.py --output $(BENCHMARK_DIR)/time
	$(BIN)/python benchmarks/decide/overhead.py --output $(BENCHMARK_DIR)/overhead --pmlb-cache $(PMLB_CACHE)

# Runs a plain Optuna search on each table of benchmarks/decide/cuts.yaml that has no result yet.
truth: export OMP_NUM_THREADS = 1
truth: $(READY)
	$(BIN)/pip install --quiet --no-deps --requirement benchmarks/decide/requirements.txt
	$(BIN)/python benchmarks/decide/truth.py search --output $(BENCHMARK_DIR)/truth --pmlb-cache $(PMLB_CACHE)
	$(BIN)/python benchmarks/decide/truth.py pack --output $(BENCHMARK_DIR)/truth

# Runs the searches of benchmarks/long/ that are not yet packed, and packs them. It resumes.
long-searches: $(READY)
	$(BIN)/pip install --quiet --no-deps --requirement benchmarks/decide/requirements.txt
	$(BIN)/python benchmarks/long/long_searches.py run --output $(BENCHMARK_DIR)/long --pmlb-cache $(PMLB_CACHE)
	$(BIN)/python benchmarks/long/long_searches.py pack --output $(BENCHMARK_DIR)/long
	$(BIN)/python benchmarks/evidence/refresh.py

# Scores AutoGluon, in an environment of its own, on each table of cuts.yaml that has no score yet.
autogluon: $(READY)
	$(BIN)/pip install --quiet --no-deps --requirement benchmarks/decide/requirements.txt
	$(BIN)/python benchmarks/decide/truth.py cut --output $(BENCHMARK_DIR)/truth --pmlb-cache $(PMLB_CACHE)
	$(PYTHON) -m venv $(BENCHMARK_DIR)/autogluon
	$(BENCHMARK_DIR)/autogluon/bin/pip install --quiet --requirement benchmarks/decide/requirements-autogluon.txt
	$(BENCHMARK_DIR)/autogluon/bin/python benchmarks/decide/autogluon_peer.py --output $(BENCHMARK_DIR)/truth

# Learns scripts/tuneworth/decisions/portfolio.yaml afresh, from real tables and the PMLB cache.
portfolio: $(READY)
	$(BIN)/pip install --quiet --no-deps --requirement benchmarks/decide/requirements.txt
	OMP_NUM_THREADS=1 $(BIN)/python benchmarks/decide/learn_portfolio.py \
		--output $(BENCHMARK_DIR)/portfolio --pmlb-cache $(PMLB_CACHE)

# Measures how wide the intervals of `decide` must be, for WIDENING in stats/intervals.py.
widening: export OMP_NUM_THREADS = 1
widening: $(READY)
	$(BIN)/pip install --quiet --no-deps --requirement benchmarks/decide/requirements.txt
	$(BIN)/python benchmarks/decide/widening.py --output $(BENCHMARK_DIR)/widening --pmlb-cache $(PMLB_CACHE)

# Learns the forecast from the study `long`, and judges it on held-out families. Optuna's
# Terminator, which is one of its rivals, needs PyTorch.
forecast: export OMP_NUM_THREADS = 1
forecast: $(READY)
	$(BIN)/python benchmarks/long/learn.py
	$(BIN)/pip install --quiet --upgrade --target $(BENCHMARK_DIR)/torch torch
	PYTHONPATH=$(BENCHMARK_DIR)/torch $(BIN)/python benchmarks/long/terminator.py
	$(BIN)/python benchmarks/long/evaluate.py

# Trains what the presets evidence-* plan beyond the shipped scores, and adds it to them. It resumes.
evidence: $(READY)
	for name in $(STUDIES); do \
		$(BIN)/tuneworth run results/evidence-$$name/tuning/replicates.csv \
			--configfile presets/evidence-$$name.yaml --config pmlb_cache=$(PMLB_CACHE) || exit 1; \
	done
	$(BIN)/python benchmarks/evidence/pack.py results
	$(BIN)/python benchmarks/evidence/refresh.py

# Renews the tunability and the learned defaults of Sipper's algorithms. It fits on every dataset.
evidence-estimates: $(READY)
	$(BIN)/tuneworth run tuning defaults \
		--configfile presets/evidence-paper.yaml --config pmlb_cache=$(PMLB_CACHE)
	$(BIN)/python benchmarks/evidence/pack.py results --estimates paper

evidence-networks: $(READY)
	for preset in $(GRIDS); do \
		$(BIN)/tuneworth run nn --configfile $$preset --config pmlb_cache=$(PMLB_CACHE) || exit 1; \
	done
	$(BIN)/python benchmarks/evidence/pack_networks.py $(GRIDS)
	$(BIN)/python benchmarks/evidence/paper_budgets.py

benchmark-tuning: $(READY)
	$(BIN)/python benchmarks/tuning.py --output $(BENCHMARK_DIR)/tuning --pmlb-cache $(PMLB_CACHE) \
		$(if $(ALGORITHMS),--algorithms $(ALGORITHMS))

benchmark-nn: $(READY)
	$(BIN)/python benchmarks/nn.py --output $(BENCHMARK_DIR)/nn --pmlb-cache $(PMLB_CACHE)

benchmark-scale: $(READY)
	$(BIN)/python benchmarks/scale.py --output $(BENCHMARK_DIR)/scale

# Writes the config's JSON schema. Run it after a change to a setting or to config.yaml.
schema: $(READY)
	$(BIN)/python -m tuneworth.pipeline.config_schema > docs/config.schema.json

# Needs uv. Afterwards copy the versions that changed into envs/; a test holds the two together.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		envs/cpu-builds.txt --overrides envs/cpu-builds.txt \
		--fork-strategy fewest --no-header --no-annotate --output-file requirements.lock

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' || { echo \
		"The locked libraries need Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.13"; exit 1; }
	@test "$$(uname -sm)" != "Darwin x86_64" || { echo \
		"TensorFlow has no recent build for Intel Macs. Use Linux, or Apple silicon."; exit 1; }
	$(PYTHON) -m venv .venv
	$(INSTALL_LOCK)
	@# The lock has CPU builds, which share their files with the usual builds. If pip has added a
	@# usual build, both must go, since uninstalling one deletes files of the other.
	@for name in xgboost tensorflow; do \
		if test "$$($(BIN)/pip list --format freeze | grep -ciE "^$$name([-_]cpu)?==")" = 2; then \
			$(BIN)/pip uninstall --quiet --yes $$name $$name-cpu && $(INSTALL_LOCK) || exit 1; \
		fi; \
	done
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@$(BIN)/python -c 'import lightgbm' || { echo \
		"LightGBM needs OpenMP: brew install libomp, or apt install libgomp1"; exit 1; }
	touch $@
