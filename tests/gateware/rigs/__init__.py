from . import axi, device, encoders, sound, store, uart, wide

RIGS = {
    "device": device,
    "axi": axi,
    "uart": uart,
    "encoders": encoders,
    "sound": sound,
    "store": store,
    "wide": wide,
}
