from . import axi, device, encoders, store, uart, wide

RIGS = {
    "device": device,
    "axi": axi,
    "uart": uart,
    "encoders": encoders,
    "store": store,
    "wide": wide,
}
