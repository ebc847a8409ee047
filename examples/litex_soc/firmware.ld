/* Code and constants in the SoC's ROM, and the rest in its SRAM, as LiteX's crt0.S expects. */
ENTRY(_start)
INCLUDE generated/regions.ld

SECTIONS {
    .text : { *(.text) *(.text.* .rodata .rodata.* .srodata .srodata.*) . = ALIGN(4); } > rom
    .data : { _fdata = .; *(.data .data.* .sdata .sdata.*) . = ALIGN(4); _edata = .; } > sram AT > rom
    .bss : { _fbss = .; *(.bss .bss.* .sbss .sbss.*) . = ALIGN(4); _ebss = .; } > sram
}

_fdata_rom = LOADADDR(.data);
_fstack = ORIGIN(sram) + LENGTH(sram);
