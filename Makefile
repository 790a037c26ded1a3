# The targets are described in docs/testing.md.

export PATH := $(or $(CARGO_HOME),$(HOME)/.cargo)/bin:$(PATH)
ifdef GANGWAY_LLVM
export LLVM_SYS_221_PREFIX ?= $(GANGWAY_LLVM)
endif

BIN := $(abspath $(or $(CARGO_TARGET_DIR),target))/release
LINT := $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/gangway/lint/bin

PYTHON = $(shell grep -ls '^\#!/usr/bin/env python3' bench/* scripts/*)

DIST = gangway-$(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)-x86_64-linux

.PHONY: build setup demo test lint bench pack dist clean
.NOTPARALLEL:

build:
	cargo build --release

setup:
	@scripts/setup

demo: setup build
	@mkdir -p build
	"$(BIN)/gwcc" -acc -Minfo=accel examples/jacobi.c -o build/jacobi
	build/jacobi

# `cargo test` builds the commands too, and a `cargo build` before it would compile most crates a second time.
test: setup
	@scripts/setup --test
	cargo test --release --no-fail-fast

lint:
	@scripts/setup --lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	cargo clippy --test pack -- -D warnings
	shellcheck .ci/run $(filter-out $(PYTHON),$(wildcard scripts/*)) examples/mpi/halo.slurm
	"$(LINT)/ruff" check --line-length 120 $(PYTHON)
	"$(LINT)/mypy" --strict --scripts-are-modules $(PYTHON)

bench: setup build
	GWCC="$(BIN)/gwcc" scripts/bench $(ONLY)

# The window holds several programs, so the runtime in each costs next to nothing.
pack: setup
	@$(RM) build/gangway-pack.tar.xz
	cargo test --release --test pack
	cd build/gangway-pack && chmod +x run gangway bench/compare bench/profiling
	mkdir -p build/gangway-pack/lib
	find build/gangway-pack/tests -type f -perm -u+x -exec ldd {} + | awk '/libomp/ {print $$3}' | sort -u \
		| xargs -r cp -L -t build/gangway-pack/lib
	tar -C build --sort=name -I 'xz -3 -T0 --block-size=256MiB --lzma2=preset=3,dict=32MiB' -cf build/gangway-pack.tar.xz gangway-pack
	@du -h build/gangway-pack.tar.xz

dist: setup build
	$(RM) -r build/$(DIST)
	mkdir -p build/$(DIST)/bin build/$(DIST)/share/gangway
	for program in gwcc gwcxx gwfc gangway gangway-backend; do install -s "$(BIN)/$$program" build/$(DIST)/bin || exit; done
	cp -R README.md CHANGELOG.md LICENSE docs examples build/$(DIST)/share/gangway
	tar -C build --owner=0 --group=0 -cJf build/$(DIST).part $(DIST)
	mv build/$(DIST).part build/$(DIST).tar.xz
	@du -h build/$(DIST).tar.xz

clean:
	cargo clean
	$(RM) -r build
