// Registers the Rust routines. Calling into the static library also keeps the linker from
// dropping it.
#include <R_ext/Rdynload.h>

void R_init_ironbark_extendr(DllInfo *dll);
void register_extendr_panic_hook(void);

void R_init_ironbark(DllInfo *dll) {
    register_extendr_panic_hook();
    R_init_ironbark_extendr(dll);
}
