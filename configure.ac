AC_PREREQ([2.71])
AC_INIT([opstack], [1.6])
AC_CONFIG_SRCDIR([opstack/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if __GNUC__ < 16 && __clang_major__ < 22
#error
#endif
]])], [], [AC_MSG_ERROR([$CC is too old; name GCC 16 or clang 22, or a later one, with CC=PROGRAM])])
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_PATH_PROG([PYTHON], [python3], [python3])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing; install the package pkg-config])])
PKG_PROG_PKG_CONFIG

dnl REQUIRE_MODULE(PREFIX, MODULES, DEBIAN-PACKAGE)
AC_DEFUN([REQUIRE_MODULE], [PKG_CHECK_MODULES([$1], [$2], [],
	[AC_MSG_ERROR([$2 was not found; install the package $3])])])
REQUIRE_MODULE([ELFUTILS], [libdw >= 0.176 libelf], [libdw-dev])
REQUIRE_MODULE([ZLIB], [zlib], [zlib1g-dev])
REQUIRE_MODULE([LZMA], [liblzma], [liblzma-dev])
REQUIRE_MODULE([ZSTD], [libzstd], [libzstd-dev])
REQUIRE_MODULE([GRAPHVIZ], [libgvc libcgraph], [libgraphviz-dev])
REQUIRE_MODULE([TRACEEVENT], [libtraceevent], [libtraceevent-dev])
REQUIRE_MODULE([CAPSTONE], [capstone >= 4], [libcapstone-dev])

dnl Zydis has no .pc file.
AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [:],
	[AC_MSG_ERROR([Zydis 4 was not found; install the package libzydis-dev])])
AC_SEARCH_LIBS([dlopen], [dl])
dnl Older releases of libdeflate have no .pc file.
AC_CHECK_LIB([deflate], [libdeflate_zlib_decompress], [:],
	[AC_MSG_ERROR([libdeflate was not found; install the package libdeflate-dev])])
AC_CHECK_HEADER([libiberty/demangle.h], [],
	[AC_MSG_ERROR([libiberty was not found; install the package libiberty-dev])], [/* alone */])
AC_CHECK_LIB([iberty], [rust_demangle_callback], [:],
	[AC_MSG_ERROR([libiberty was not found, or is too old; install the package libiberty-dev])])

dnl libbfd has no stable ABI and no .pc file, so it is linked statically where that works. It needs its own
dnl libsframe, and not the one of the binutils that a compiler may bring.
AC_MSG_CHECKING([how to link libbfd])
saved_libs=$LIBS
static_bfd=$($CC -print-file-name=libbfd.a)
for BFD_LIBS in "$static_bfd ${static_bfd%bfd.a}sframe.a" "$static_bfd" "-lbfd" ""; do
	LIBS="$BFD_LIBS -liberty $ZLIB_LIBS $ZSTD_LIBS $saved_libs"
	AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <bfd.h>]], [[return !bfd_openr("", 0);]])], [break])
done
LIBS=$saved_libs
AC_MSG_RESULT([${BFD_LIBS:-no}])
AS_IF([test -z "$BFD_LIBS"], [AC_MSG_ERROR([libbfd was not found; install the package binutils-dev])])
AC_SUBST([BFD_LIBS])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [CHECK_FLAGS=-Werror])
AC_ARG_WITH([sanitizers],
	[AS_HELP_STRING([--with-sanitizers=LIST], [build with -fsanitize=LIST, such as address,undefined])],
	[CHECK_FLAGS="$CHECK_FLAGS -fsanitize=$withval -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_ARG_ENABLE([coverage], [AS_HELP_STRING([--enable-coverage], [count the lines that run, for make coverage])])
AS_IF([test "$enable_coverage" = yes], [CHECK_FLAGS="$CHECK_FLAGS --coverage -fprofile-update=atomic -DCOUNTS_LINES"])
AC_SUBST([CHECK_FLAGS])
AC_SUBST([SANITIZERS], [$with_sanitizers])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
