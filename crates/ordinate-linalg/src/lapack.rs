//! The LAPACK and BLAS routines of the symmetric eigenproblem, in both precisions.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};

type Flag = *const c_char;
type Size = *const c_int;
type IntOut = *mut c_int;
type Latrd<T> = unsafe extern "C" fn(Flag, Size, Size, *mut T, Size, *mut T, *mut T, *mut T, Size);
#[rustfmt::skip]
type Syr2k<T> = unsafe extern "C" fn(
    Flag, Flag, Size, Size, *const T, *const T, Size, *const T, Size, *const T, *mut T, Size,
);
type Sytrd<T> =
    unsafe extern "C" fn(Flag, Size, *mut T, Size, *mut T, *mut T, *mut T, *mut T, Size, IntOut);
#[rustfmt::skip]
type Stedc<T> = unsafe extern "C" fn(
    Flag, Size, *mut T, *mut T, *mut T, Size, *mut T, Size, IntOut, Size, IntOut,
);
#[rustfmt::skip]
type Ormql<T> = unsafe extern "C" fn(
    Flag, Flag, Size, Size, Size, *const T, Size, *const T, *mut T, Size, *mut T, Size, IntOut,
);

/// A floating-point type that LAPACK supports.
pub(crate) trait Real: Copy + Default + Send + Sync + From<i8> + Into<f64> {
    const LATRD: Latrd<Self>;
    const SYR2K: Syr2k<Self>;
    const SYTRD: Sytrd<Self>;
    const STEDC: Stedc<Self>;
    const ORMQL: Ormql<Self>;
}

/// `lapack-sys` declares neither `?latrd` nor `?syr2k`.
macro_rules! implement_real {
    ($t:ty: $latrd:ident $syr2k:ident $sytrd:ident $stedc:ident $ormql:ident) => {
        unsafe extern "C" {
            fn $latrd(
                uplo: Flag,
                n: Size,
                nb: Size,
                a: *mut $t,
                lda: Size,
                e: *mut $t,
                tau: *mut $t,
                w: *mut $t,
                ldw: Size,
            );
            fn $syr2k(
                uplo: Flag,
                trans: Flag,
                n: Size,
                k: Size,
                alpha: *const $t,
                a: *const $t,
                lda: Size,
                b: *const $t,
                ldb: Size,
                beta: *const $t,
                c: *mut $t,
                ldc: Size,
            );
        }

        impl Real for $t {
            const LATRD: Latrd<Self> = $latrd;
            const SYR2K: Syr2k<Self> = $syr2k;
            const SYTRD: Sytrd<Self> = lapack_sys::$sytrd;
            const STEDC: Stedc<Self> = lapack_sys::$stedc;
            const ORMQL: Ormql<Self> = lapack_sys::$ormql;
        }
    };
}

implement_real!(f64: dlatrd_ dsyr2k_ dsytrd_ dstedc_ dormql_);
implement_real!(f32: slatrd_ ssyr2k_ ssytrd_ sstedc_ sormql_);
