from . import axi, device, encoders, processor, sound, store, uart, wide

RIGS = {
    "device": device,
    "axi": axi,
    "processor": processor,
    "uart": uart,
    "encoders": encoders,
    "sound": sound,
    "store": store,
    "wide": wide,
}
