// Registers the functions of rust/src/lib.rs, and defines the handle of a result.

#include <stdint.h>

#include <Rinternals.h>
#include <R_ext/Altrep.h>
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

// savvy sets the lowest bit of a result that is an error message or an interrupted unwinding.
static SEXP check_result(SEXP result) {
    if (((uintptr_t)result & 1) == 0) return result;
    SEXP cause = (SEXP)((uintptr_t)result & ~(uintptr_t)1);
    if (TYPEOF(cause) == CHARSXP) Rf_errorcall(R_NilValue, "%s", CHAR(PROTECT(cause)));
    R_ContinueUnwind(cause);
}

#define FOR_EACH_FUNCTION(X)                                                                  \
    X(list_commands, 0, (void), ())                                                           \
    X(list_indices, 0, (void), ())                                                            \
    X(run_command, 3, (SEXP a, SEXP b, SEXP c), (a, b, c))                                    \
    X(load_output, 2, (SEXP a, SEXP b), (a, b))                                               \
    X(save_output, 6, (SEXP a, SEXP b, SEXP c, SEXP d, SEXP e, SEXP f), (a, b, c, d, e, f))   \
    X(read_output, 2, (SEXP a, SEXP b), (a, b))                                               \
    X(read_distances, 1, (SEXP a), (a))                                                       \
    X(render_raster, 2, (SEXP a, SEXP b), (a, b))                                             \
    X(serialize_output, 1, (SEXP a), (a))                                                     \
    X(deserialize_output, 1, (SEXP a), (a))

#define DEFINE_WRAPPER(name, count, parameters, arguments) \
    SEXP savvy_##name##__ffi parameters;                   \
    static SEXP name parameters { return check_result(savvy_##name##__ffi arguments); }
FOR_EACH_FUNCTION(DEFINE_WRAPPER)

// A handle is a raw vector that holds the external pointer to a result. Its bytes are the encoded
// result, and are computed only when R reads them, as saveRDS does. It is read back as a plain
// raw vector, which needs no package to load.
static R_altrep_class_t handle_class;

static SEXP get_bytes(SEXP handle) {
    if (R_altrep_data2(handle) == R_NilValue) {
        PROTECT(handle);
        R_set_altrep_data2(handle, serialize_output(R_altrep_data1(handle)));
        UNPROTECT(1);
    }
    return R_altrep_data2(handle);
}

static R_xlen_t get_length(SEXP handle) { return XLENGTH(get_bytes(handle)); }

static void *get_data(SEXP handle, Rboolean is_writable) { return RAW(get_bytes(handle)); }

static SEXP create_handle(SEXP pointer) { return R_new_altrep(handle_class, pointer, R_NilValue); }

// Returns the external pointer of a handle, or NULL for a plain raw vector.
static SEXP get_pointer(SEXP handle) {
    return R_altrep_inherits(handle, handle_class) ? R_altrep_data1(handle) : R_NilValue;
}

#define REGISTER(name, count, ...) {#name, (DL_FUNC)&name, count},
static const R_CallMethodDef functions[] = {
    FOR_EACH_FUNCTION(REGISTER)
    REGISTER(create_handle, 1, )
    REGISTER(get_pointer, 1, )
    {NULL, NULL, 0}
};

void attribute_visible R_init_ordinate(DllInfo *dll) {
    R_registerRoutines(dll, NULL, functions, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
    handle_class = R_make_altraw_class("handle", "ordinate", dll);
    R_set_altrep_Length_method(handle_class, get_length);
    R_set_altvec_Dataptr_method(handle_class, get_data);
}
