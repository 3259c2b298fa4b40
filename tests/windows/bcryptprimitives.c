/* Rust's standard library takes its random numbers from this library, which Wine 8.0 lacks. */

#include <windows.h>

/* This is RtlGenRandom, which advapi32.dll exports under this name. */
BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG length);

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T length) {
    return SystemFunction036(buffer, (ULONG)length);
}
