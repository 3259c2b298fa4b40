CARGO_HOME ?= $(HOME)/.cargo
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
BUILT_COMPONENT := $(TARGET_DIR)/wasm32-wasip2/component/agent_rooms_guest.wasm
# Committed, so that installing needs no WASM target.
COMPONENT := host/agent-rooms.wasm

.PHONY: build component compile-component

build: component
	cargo build --locked --release

component: compile-component
	@cmp -s $(BUILT_COMPONENT) $(COMPONENT) || cp $(BUILT_COMPONENT) $(COMPONENT)
	@mkdir -p dist && cp $(COMPONENT) dist/agent-rooms.wasm

# The path is remapped so that every machine builds the same bytes.
compile-component:
	@test -d "$$(rustc --print target-libdir --target wasm32-wasip2)" || rustup target add wasm32-wasip2
	CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS="-Ctarget-feature=+simd128 --remap-path-prefix=$(firstword $(wildcard $(CARGO_HOME)/registry/src/*))=/crates" \
		cargo build --locked --package agent-rooms-guest --target wasm32-wasip2 --profile component
