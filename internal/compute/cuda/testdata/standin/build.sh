#!/bin/sh
# Builds the stand-in as OUT/lib/libcuda.so.1, libcublas.so.12 and libcublas.so.13.
# Usage: build.sh OUT INCLUDE, where INCLUDE holds NVIDIA's headers.
set -eu
here=$(dirname "$0") out=$1 include=$2
kernels=$here/../../kernels
rm -rf "$out/lib"
mkdir -p "$out/lib"
cxx() { ${CXX:-g++} -std=c++17 -O2 -fPIC -fno-strict-aliasing -Wall -Wno-unknown-pragmas -isystem "$include" "$@"; }

for precision in fp32 bf16; do
	mkdir -p "$out/$precision"
	{
		echo "#define BF16 $([ $precision = bf16 ] && echo 1 || echo 0)"
		for name in common rows linear norm tile head relative attention loss adamw adapters; do
			echo "#include \"$name.cu\""
		done
		sed -n "s/^KERNEL(\([a-z_]*\)).*/DECLARE(\1, \"\1_$precision\")/p" "$kernels"/*.cu
	} >"$out/$precision/source.cu"
	cxx -c "$here/kernels.cc" -I "$out/$precision" -I "$kernels" -o "$out/$precision.o" \
		-fsanitize=kernel-address --param asan-instrumentation-with-call-threshold=0 --param asan-stack=0 --param asan-globals=0 \
		-fsanitize=alignment,bounds-strict -fsanitize-undefined-trap-on-error
done
cxx -shared -Wl,-Bsymbolic -Wl,--no-undefined -o "$out/lib/libcuda.so.1" "$out/fp32.o" "$out/bf16.o" \
	"$here/driver.cc" "$here/memory.cc" "$here/threads.cc" "$here/cublas.cc" "$here/log.cc"
for major in 12 13; do
	cxx -shared -DMAJOR=$major -o "$out/lib/libcublas.so.$major" "$here/cublas_version.cc" -L "$out/lib" -l:libcuda.so.1
done
