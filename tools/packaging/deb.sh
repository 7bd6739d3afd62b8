#!/usr/bin/env bash
# Builds a Debian package and prints its path. Usage: deb.sh [OUTPUT_FOLDER]
set -euo pipefail
umask 022

source=$(cd "$(dirname "$0")/../.." && pwd)
build=$source/build-package
output=${1:-$build}
# dpkg-shlibdeps expects the files under debian/PACKAGE, beside a control file.
root=$build/debian/rffbench
libdir=lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)

stage() {
  [[ -e $build/build.ninja ]] || meson setup "$build" "$source" --prefix=/usr --libdir="$libdir"
  meson compile -C "$build" rffbench:executable rffbench:shared_library
  rm -rf "$build/debian"
  meson install -C "$build" --destdir "$root" --no-rebuild --strip --quiet
  chmod -x "$root/usr/$libdir"/librffbench.so.*.*
  gzip -9n "$root/usr/share/man/man1/rffbench.1"
  mv "$root/usr/share/doc/rffbench/LICENSE" "$root/usr/share/doc/rffbench/copyright"
  mkdir "$root/DEBIAN"
}

linked_packages() {
  printf 'Source: rffbench\n\nPackage: rffbench\nArchitecture: any\n' >"$build/debian/control"
  (cd "$build" && dpkg-shlibdeps -O "$root/usr/bin/rffbench" "$root/usr/$libdir/librffbench.so.$version") |
    sed -n 's/^shlibs:Depends=//p'
}

# dpkg-shlibdeps cannot see libcurl, which `fetch` loads when it runs.
write_control() {
  cat >"$root/DEBIAN/control" <<CONTROL
Package: rffbench
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The rffbench project}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $depends, libcurl4 (>= 7.85), gnuplot-nox | gnuplot-x11 | gnuplot-qt
Recommends: ca-certificates
Suggests: bash-completion, dataset-fashion-mnist, slurm-client
Section: science
Priority: optional
Description: benchmark harness for kernel approximation
 Sweeps random Fourier features, their structured and quasi-random variants
 and Nystrom methods over data sets, kernels, widths and seeds, and reports
 kernel error and ridge test error. Includes the C library and its headers.
CONTROL
  echo "librffbench ${version%%.*} rffbench (>= $version)" >"$root/DEBIAN/shlibs"
  echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
  (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
}

stage >&2
version=$("$build/rffbench" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
depends=$(linked_packages)
write_control
mkdir -p "$output"
package=$output/rffbench_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >&2
echo "$package"
