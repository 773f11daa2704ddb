// Registers the Rust routines, and holds the one thing that Rust cannot do: catch a long jump.
#include <setjmp.h>

#include <R_ext/Rdynload.h>
#include <Rinternals.h>

void R_init_ironbark_extendr(DllInfo *dll);
void register_extendr_panic_hook(void);

// Where the last jump that was caught was going.
static SEXP destination;

static void land(void *landing, Rboolean is_jumping) {
    if (is_jumping) longjmp(*(jmp_buf *)landing, 1);
}

// Gives what `body` gives, or a null pointer if R jumped out of it.
SEXP ironbark_catch_jump(SEXP (*body)(void *), void *data) {
    jmp_buf landing;
    if (setjmp(landing)) return NULL;
    SEXP value = R_UnwindProtect(body, data, land, &landing, destination);
    // R leaves a reference here, and would copy the value before changing it.
    SETCAR(destination, R_NilValue);
    return value;
}

static SEXP resume_jump(SEXP arguments) {
    R_ContinueUnwind(destination);
    return R_NilValue;
}

void R_init_ironbark(DllInfo *dll) {
    // extendr has the table of `.Call` routines to itself.
    static const R_ExternalMethodDef external[] = {
        {"c_resume_jump", (DL_FUNC)&resume_jump, 0}, {NULL, NULL, 0}};
    R_registerRoutines(dll, NULL, NULL, NULL, external);
    R_PreserveObject(destination = R_MakeUnwindCont());
    register_extendr_panic_hook();
    R_init_ironbark_extendr(dll);
}
