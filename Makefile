CARGO_HOME ?= $(HOME)/.cargo
PYTHON ?= python3
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
VENV := target/venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# One profile and one set of packages everywhere, so that wasmtime is compiled once.
CARGO_FLAGS := --locked --release --workspace
BUILT_COMPONENT := $(TARGET_DIR)/wasm32-wasip2/component/agent_rooms_guest.wasm
# Committed, so that installing needs no WASM target.
COMPONENT := host/agent-rooms.wasm
COMPONENT_FLAGS := -Ctarget-feature=+simd128 -Clink-arg=--compress-relocations
GENERATOR_FLAGS := --locked --manifest-path bindings/generator/Cargo.toml --target-dir $(TARGET_DIR)
GENERATOR := cargo run --quiet $(GENERATOR_FLAGS) --

.PHONY: build bench conformance demo fuzz soak test test-clients lint check-protocol check-package packages component compile-component check-component generate check-generated

build: component
	cargo build $(CARGO_FLAGS)

demo: build
	@$(TARGET_DIR)/release/demo

# make bench ARGS="send history 100000 --against node other/dist/index.js"
bench: build
	@$(TARGET_DIR)/release/bench $(ARGS)

test: build packages tests/node_modules target/venv
	cargo test $(CARGO_FLAGS)

# make test-clients ARGS="codex wait_once --keep /tmp/kept"
test-clients: build tests/live/node_modules
	$(PYTHON) -B tests/live/run.py --binary $(TARGET_DIR)/release/agent-rooms $(ARGS)

soak: build packages
	@$(TARGET_DIR)/release/soak $(ARGS)

# Needs Spin and a C compiler.
check-protocol:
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

# What `cargo package` makes must build by itself, with no guest source and no WASM target.
check-package:
	cargo package --locked --allow-dirty --no-verify --package agent-rooms
	rm -rf target/unpacked && mkdir -p target/unpacked
	tar -xmzf $(TARGET_DIR)/package/agent-rooms-*.crate --strip-components=1 -C target/unpacked
	printf '\n[workspace]\n' >> target/unpacked/Cargo.toml
	cargo install --locked --path target/unpacked --root target/unpacked --target-dir target/install
	target/unpacked/bin/agent-rooms --data-dir target/unpacked/data create works

lint: packages tests/node_modules
	cargo fmt --all --check
	rustfmt --edition 2024 --check tests/fuzz/*.rs
	cargo clippy $(CARGO_FLAGS) --all-targets -- -D warnings
	cargo clippy --locked --package agent-rooms-guest --target wasm32-wasip2 -- -D warnings
	cargo clippy --locked --manifest-path tests/fuzz/Cargo.toml --target-dir $(TARGET_DIR) -- -D warnings
	cargo fmt --manifest-path bindings/generator/Cargo.toml --check
	cargo clippy $(GENERATOR_FLAGS) -- -D warnings
	$(VENV)/ruff check --no-cache .
	$(VENV)/ruff format --no-cache --check .
	$(VENV)/mypy --strict --cache-dir target/mypy bindings/python/agent_rooms
	tests/node_modules/.bin/eslint --config tests/eslint.config.js .

generate:
	$(GENERATOR)

check-generated:
	$(GENERATOR) --check

# Packing the JavaScript also checks its types.
packages: component bindings/javascript/node_modules target/venv
	cd bindings/javascript && npm pack --loglevel=warn --pack-destination ../../dist
	$(VENV)/python -m pip wheel --quiet --no-deps --wheel-dir dist ./bindings/python

component: compile-component
	@cmp -s $(BUILT_COMPONENT) $(COMPONENT) || cp $(BUILT_COMPONENT) $(COMPONENT)
	@mkdir -p dist && cp $(COMPONENT) dist/agent-rooms.wasm

check-component: compile-component
	@cmp $(BUILT_COMPONENT) $(COMPONENT) || { echo "$(COMPONENT) is stale: run 'make component' and commit it"; exit 1; }

# The path is remapped so that every machine with the same Rust builds the same bytes.
compile-component:
	@test -d "$$(rustc --print target-libdir --target wasm32-wasip2)" || rustup target add wasm32-wasip2
	@cargo fetch --locked --target wasm32-wasip2
	CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS="$(COMPONENT_FLAGS) $$(printf -- '--remap-path-prefix=%s=/crates ' $(CARGO_HOME)/registry/src/*)" \
		cargo build --locked --package agent-rooms-guest --target wasm32-wasip2 --profile component

%/node_modules: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund
	@touch $@

# Not `npm ci`, which refuses a lock file that lacks a client's packages for other systems.
tests/live/node_modules: tests/live/package-lock.json
	cd tests/live && npm install --no-save --no-audit --no-fund
	@touch $@

target/venv: tests/requirements.txt
	$(PYTHON) -m venv $@
	$(VENV)/python -m pip install --quiet --requirement $<
	@touch $@
