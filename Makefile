CARGO_HOME ?= $(HOME)/.cargo
PYTHON ?= python3
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
VENV := target/venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# One profile and one set of packages everywhere, so that wasmtime is compiled once.
CARGO_FLAGS := --locked --release --workspace
# Clippy shares the build scripts and macros of `make build`. Without optimisation for this one package, its build
# script compiles the components quickly.
CLIPPY_FLAGS := $(CARGO_FLAGS) --all-targets --config profile.release.package.agent-rooms.opt-level=0
# The library as a Rust program embeds it. With these features Cranelift is compiled again, so it is not optimised.
LIBRARY_FLAGS := --locked --profile quick --package agent-rooms --lib --no-default-features
BUILT := $(TARGET_DIR)/wasm32-wasip2/component
# Committed in host/, so that installing needs no WASM target. The second is the same rules on a database.
COMPONENTS := agent-rooms.wasm hosted.wasm
COMPONENT_FLAGS := -Ctarget-feature=+simd128 -Clink-arg=--compress-relocations
HOST_TARGET := $(shell rustc --print host-tuple)
# make dist TARGET=aarch64-unknown-linux-gnu
TARGET ?= $(HOST_TARGET)
IS_CROSS := $(filter-out $(HOST_TARGET),$(TARGET))
processor = $(firstword $(subst -, ,$1))
# Another system on this processor does without the feature, which has Cranelift compiled again.
cross_flags = --target $1 $(if $(filter $(call processor,$1),$(call processor,$(HOST_TARGET))),,--features agent-rooms/cross)
WINDOWS := x86_64-pc-windows-gnu
EXE := $(if $(findstring windows,$(TARGET)),.exe)
# Static, it runs on any distribution, and starts sooner. Only the last link differs from that of `make build`.
STATIC := $(if $(findstring linux,$(TARGET)),-Ctarget-feature=+crt-static -Crelocation-model=static)
# What users get, and so what is tested and measured.
SHIPPED := $(TARGET_DIR)/shipped/$(TARGET)/agent-rooms$(EXE)
WITH_SHIPPED := TEST_BINARY="$(abspath $(SHIPPED))"
# Many tests mostly wait.
TEST_THREADS ?= 4
ABOUT_A_STORE := on_files files:: frozen:: index:: layers:: postgres:: sandbox:: upkeep::
# These are about git, files and clients' processes, and do the same on any store.
ABOUT_NO_STORE := worktrees:: landing:: team::clean:: team::file:: team::init:: running::outputs:: running::permissions:: running::processes::
# The wasmtime command line for `make test-hosts`. Name your own, and it is not built.
WASMTIME ?= target/wasmtime/bin/wasmtime
GENERATOR_FLAGS := --locked --manifest-path bindings/generator/Cargo.toml --target-dir $(TARGET_DIR)
GENERATOR := cargo run --quiet $(GENERATOR_FLAGS) --

# All components are built under one name.
.NOTPARALLEL:
.PHONY: build shipped dist bench conformance demo fuzz soak test test-clients test-hosts test-old-git test-windows test-elsewhere windows-tools lint lint-rust lint-windows lint-others check-protocol check-package packages page check-page component check-component plugin generate check-generated

build: component
	cargo build $(CARGO_FLAGS)

shipped: component
	@test -d "$$(rustc --print target-libdir --target $(TARGET))" || rustup target add $(TARGET)
	cargo rustc --locked --release --package agent-rooms --bin agent-rooms $(if $(IS_CROSS),$(call cross_flags,$(TARGET))) -- $(STATIC)
	@mkdir -p $(dir $(SHIPPED)) && rm -f $(SHIPPED) && cp $(TARGET_DIR)/$(IS_CROSS:%=%/)release/agent-rooms$(EXE) $(SHIPPED)

dist: shipped target/venv
	$(VENV)/python host/packaging/pack.py $(SHIPPED) $(TARGET) dist

# From the committed components. It uses a release build if there is one, and else makes one that is not optimised.
demo: PROFILE = $(if $(wildcard $(TARGET_DIR)/release/agent-rooms$(EXE)),release,quick)
demo:
	cargo build --locked --workspace --profile $(PROFILE) $(if $(filter quick,$(PROFILE)),--no-default-features --features agent-rooms/cli) --bin agent-rooms
	@bash tests/install.sh git
	@sh tests/demo/run.sh $(TARGET_DIR)/$(PROFILE)/agent-rooms

# make bench ARGS="send history 100000 --against node other/dist/index.js"
bench: build shipped tests/node_modules
	@bash tests/install.sh chromium initdb rg strace
	@$(WITH_SHIPPED) $(TARGET_DIR)/release/bench $(ARGS)

# Everything, and then on PostgreSQL once more the black-box tests whose results could depend on the store.
test: build dist packages tests/node_modules
	@bash tests/install.sh chromium firefox-esr initdb nginx openssl pkill strace
	$(WITH_SHIPPED) cargo test $(CARGO_FLAGS) -- --test-threads $(TEST_THREADS)
	$(WITH_SHIPPED) TEST_STORE=postgres cargo test $(CARGO_FLAGS) --test suite -- --test-threads $(TEST_THREADS) $(ABOUT_A_STORE:%=--skip %) $(ABOUT_NO_STORE:%=--skip %)

# make test-clients ARGS="codex wait_once --keep /tmp/kept"
test-clients: shipped tests/live/node_modules target/venv
	@bash tests/install.sh ip tmux
	$(PYTHON) -B tests/live/run.py --binary $(SHIPPED) $(ARGS)

# The lines of docs/hosts.md in real hosts. WASSETTE=path adds the test in Wassette, which needs Linux.
test-hosts: shipped plugin $(WASMTIME)
	$(WITH_SHIPPED) WASMTIME="$(abspath $(WASMTIME))" WASSETTE="$(abspath $(WASSETTE))" \
		cargo test $(CARGO_FLAGS) --test hosts -- --test-threads $(TEST_THREADS) $(if $(WASSETTE),--include-ignored) $(ARGS)

# The tests of worktrees and of the merge queue, on the oldest git that they need. Needs micromamba.
test-old-git: build shipped target/old-git
	$(WITH_SHIPPED) TEST_GIT_DIR="$(abspath target/old-git/bin)" cargo test $(CARGO_FLAGS) --test suite -- --test-threads $(TEST_THREADS) worktrees:: landing:: $(ARGS)

# The .exe under Wine, without the tests in tests/left-out.txt. Those of git need a directory with a git.exe:
# make test-windows WINDOWS_GIT=MinGit/cmd ARGS=whole_job::
test-windows: export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER := $(abspath tests/windows/wine.sh)
test-windows: export TEST_BINARY := $(abspath $(TARGET_DIR)/shipped/$(WINDOWS)/agent-rooms.exe)
test-windows: windows-tools
	@bash tests/install.sh wine
	$(MAKE) shipped TARGET=$(WINDOWS)
	WINDOWS_GIT="$(abspath $(WINDOWS_GIT))" $(PYTHON) tests/leaving_out.py "windows wine $(if $(WINDOWS_GIT),,no-git)" \
		"--test-threads $(TEST_THREADS) $(ARGS)" cargo test $(CARGO_FLAGS) --target $(WINDOWS) --test suite --

# On Windows itself or on macOS, without the tests in tests/left-out.txt.
test-elsewhere: shipped packages tests/node_modules
	$(WITH_SHIPPED) $(PYTHON) tests/leaving_out.py $(if $(EXE),windows,macos) \
		"--test-threads $(TEST_THREADS) $(ARGS)" cargo test $(CARGO_FLAGS) --test suite --

windows-tools:
	@bash tests/install.sh x86_64-w64-mingw32-gcc
	@test -d "$$(rustc --print target-libdir --target $(WINDOWS))" || rustup target add $(WINDOWS)

soak: build shipped packages
	@$(WITH_SHIPPED) $(TARGET_DIR)/release/soak $(ARGS)

# Needs a C compiler.
check-protocol:
	@bash tests/install.sh spin
	bash tests/protocol/check.sh

# Needs Node 22 or later.
conformance: build tests/conformance/node_modules
	@$(TARGET_DIR)/release/conformance

# Needs cargo-fuzz. The code is safe Rust, so no sanitizer is used and stable Rust will do.
fuzz:
	for target in files hook_event; do \
		mkdir -p tests/fuzz/corpus/$$target && \
		cargo fuzz run --fuzz-dir tests/fuzz --sanitizer none $$target -- -dict=tests/fuzz/words.dict -max_len=400 -len_control=0 -timeout=10 -max_total_time=$(or $(ARGS),120) || exit; \
	done

# What `cargo package` makes must build by itself, with no guest source and no WASM target. It gets the workspace's
# profile and target directory, so that its dependencies are not compiled again, and is itself not optimised.
check-package:
	cargo package --locked --allow-dirty --no-verify --package agent-rooms
	rm -rf target/unpacked && mkdir -p target/unpacked
	tar -xmzf $(TARGET_DIR)/package/agent-rooms-*.crate --strip-components=1 -C target/unpacked
	{ echo '[workspace]'; sed -n '/^\[profile.release\]/,/^\[profile.component\]/p' Cargo.toml | sed '$$d'; } >> target/unpacked/Cargo.toml
	sed -i.bak '/^\[\[bin\]\]/,/^name/s/^name = .*/name = "from-package"/' target/unpacked/Cargo.toml
	cargo install --locked --path target/unpacked --root target/unpacked --target-dir $(TARGET_DIR) \
		--config profile.release.package.agent-rooms.opt-level=0
	target/unpacked/bin/from-package --data-dir target/unpacked/data create works

lint: lint-rust lint-others

lint-rust:
	cargo fmt --all --check
	rustfmt --edition 2024 --check tests/fuzz/*.rs
	cargo clippy $(CLIPPY_FLAGS) -- -D warnings
	cargo clippy $(LIBRARY_FLAGS) -- -D warnings
	cargo clippy $(LIBRARY_FLAGS) --features postgres -- -D warnings
	cargo clippy --locked --package agent-rooms-guest --target wasm32-wasip2 --profile component --features plugin -- -D warnings
	cargo clippy --locked --manifest-path tests/fuzz/Cargo.toml --target-dir $(TARGET_DIR) -- -D warnings
	cargo fmt --manifest-path bindings/generator/Cargo.toml --check
	cargo clippy $(GENERATOR_FLAGS) -- -D warnings

lint-windows: windows-tools
	cargo clippy $(CLIPPY_FLAGS) $(call cross_flags,$(WINDOWS)) -- -D warnings

lint-others: packages tests/node_modules host/page/node_modules
	$(VENV)/ruff check --no-cache .
	$(VENV)/ruff format --no-cache --check .
	$(VENV)/mypy --strict --cache-dir target/mypy bindings/python/agent_rooms host/packaging
	$(VENV)/shellcheck --severity warning $$(git ls-files '*.sh') .ci/run tests/demo/models/claude
	tests/node_modules/.bin/eslint --config tests/eslint.config.js .
	host/page/node_modules/.bin/prettier --check --log-level warn host/page/src host/page/build.js tests/page

# The bundle is committed in host/src/http/page, so that installing needs no Node. Both check its types and size.
page: host/page/node_modules
	cd host/page && npm run --silent build

check-page: host/page/node_modules
	cd host/page && npm run --silent check

generate:
	$(GENERATOR)

check-generated:
	$(GENERATOR) --check

# Packing the JavaScript also checks its types.
packages: component bindings/javascript/node_modules target/venv
	cd bindings/javascript && npm pack --loglevel=warn --pack-destination ../../dist
	$(VENV)/python -m pip wheel --quiet --no-deps --wheel-dir dist ./bindings/python

component: $(COMPONENTS:%=$(BUILT)/%)
	@for name in $(COMPONENTS); do cmp -s $(BUILT)/$$name host/$$name || cp $(BUILT)/$$name host/$$name; done
	@mkdir -p dist && cp host/agent-rooms.wasm dist/

# The few everyday operations, for hosts that turn exports into tools. Those show the comments that are added here.
plugin: $(BUILT)/plugin.wasm
	@mkdir -p dist
	cargo run --quiet $(GENERATOR_FLAGS) --features describe --bin describe -- wit/plugin $< dist/agent-rooms-plugin.wasm

check-component: $(COMPONENTS:%=$(BUILT)/%)
	@for name in $(COMPONENTS); do \
		cmp $(BUILT)/$$name host/$$name || { echo "host/$$name is stale: run 'make component' and commit it"; exit 1; }; \
	done

# The path is remapped so that every machine with the same Rust builds the same bytes.
$(BUILT)/%.wasm: $(shell find guest/src wit -type f) guest/Cargo.toml Cargo.toml Cargo.lock
	@test -d "$$(rustc --print target-libdir --target wasm32-wasip2)" || rustup target add wasm32-wasip2
	@cargo fetch --locked --target wasm32-wasip2
	CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS="$(COMPONENT_FLAGS) $$(printf -- '--remap-path-prefix=%s=/crates ' $(CARGO_HOME)/registry/src/*)" \
		cargo build --locked --package agent-rooms-guest --target wasm32-wasip2 --profile component --features "$(filter hosted plugin,$*)"
	@cp $(BUILT)/agent_rooms_guest.wasm $@

%/node_modules: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund
	@touch $@

# Not `npm ci`, which refuses a lock file that lacks a client's packages for other systems.
tests/live/node_modules: tests/live/package-lock.json
	cd tests/live && npm install --no-save --no-audit --no-fund
	@touch $@

target/wasmtime/bin/wasmtime:
	cargo install --locked wasmtime-cli@48.0.8 --root target/wasmtime --target-dir target/wasmtime/build \
		--no-default-features --features run,cranelift,component-model,parallel-compilation,cache

target/old-git:
	micromamba create -q -y -p "$(abspath $@)" -c conda-forge git=2.34

target/venv: tests/requirements.txt
	$(PYTHON) -m venv $@
	$(VENV)/python -m pip install --quiet --requirement $<
	@touch $@
