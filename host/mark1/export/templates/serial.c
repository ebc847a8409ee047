/* {{ mark }}: the serial protocol, one request at a time. C99 or C++11, with no heap. */
#include "{{ name }}_serial.h"

#include <string.h>

typedef {{ name }}_device device_t;
typedef {{ name }}_serial line_t;
typedef {{ name }}_status status_t;
typedef {{ name }}_weight weight_t;

enum { {% for kind in protocol.Kind %}{{ kind.name }} = {{ kind.value }}, {% endfor %}WIDE = {{ protocol.WIDE }}, SIZE_SHIFT = {{ protocol.SIZE_SHIFT }} };
enum { {% for status in protocol.Status %}{{ status.name }} = {{ status.value }}{{ ", " if not loop.last }}{% endfor %} };
enum {
    VERSION = {{ protocol.PROTOCOL_VERSION }},
    GREETING_BYTES = 3,
    REQUEST_HEADER_BYTES = {{ protocol.REQUEST_HEADER_BYTES }},
    REPLY_HEADER_BYTES = {{ protocol.REPLY_HEADER_BYTES }},
    ADDRESS_BYTES = {{ protocol.ADDRESS_BYTES }},
    CRC_BYTES = {{ protocol.CRC_BYTES }},
    BLOCK_WORDS = {{ protocol.MAX_BURST }},
    /* A weight of a byte travels as that, and any other as a word. */
    WEIGHT_BYTES = {{ 1 if weight_bits == 8 else 4 }},
    /* A reply with this much data still fits an Arduino's receive buffer. */
    BURST_BYTES = 32,
    REPLY_BYTES = REPLY_HEADER_BYTES + BURST_BYTES + CRC_BYTES,
    /* A line has one host at a time, so any number but 0 shows that the board was not reset. */
    CONNECTION = 0x4d31,
    TRIES = 8,
    /* A line that brings this much and no reply counts as silent. */
    NOISE_BYTES = 2048
};

static void put_number(uint8_t *bytes, uint32_t number, int length) {
    for (; length--; number >>= 8) *bytes++ = (uint8_t)number;
}

static uint32_t get_number(const uint8_t *bytes, int length) {
    uint32_t number = 0;
    while (length--) number = number << 8 | bytes[length];
    return number;
}

/* zlib's CRC-32, without its table. */
static uint32_t checksum(uint32_t crc, const uint8_t *bytes, size_t length) {
    crc = ~crc;
    while (length--) {
        crc ^= *bytes++;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? UINT32_C(0xedb88320) : 0);
    }
    return ~crc;
}

/* Its parts stay where they are, so that a picture is never copied. */
struct request {
    uint8_t head[REQUEST_HEADER_BYTES + {{ [protocol.ADDRESS_BYTES, header_bytes]|max }}];
    size_t head_bytes;
    const uint8_t *data;
    size_t data_bytes;
    uint8_t crc[CRC_BYTES];
};

static uint8_t byte_at(const struct request *request, size_t at) {
    if (at < request->head_bytes) return request->head[at];
    at -= request->head_bytes;
    return at < request->data_bytes ? request->data[at] : request->crc[at - request->data_bytes];
}

/* COBS: each run of up to 254 bytes goes after its length, in place of the zero that ends it. */
static void put_frame(line_t *line, struct request *request, uint16_t sequence) {
    size_t length = request->head_bytes + request->data_bytes + CRC_BYTES;
    put_number(request->head + 1, sequence, 2);
    uint32_t crc = checksum(0, request->head, request->head_bytes);
    put_number(request->crc, checksum(crc, request->data, request->data_bytes), CRC_BYTES);
    for (size_t at = 0; at <= length;) {
        size_t run = 0;
        while (run < 254 && at + run < length && byte_at(request, at + run)) run++;
        line->put(line->device.context, (uint8_t)(run + 1));
        for (size_t end = at + run; at < end; at++)
            line->put(line->device.context, byte_at(request, at));
        if (run < 254) at++;
    }
    line->put(line->device.context, 0);
}

/* The length of the next sound reply's payload, or -1 if none comes within `*patience` bytes. */
static int get_frame(line_t *line, uint8_t *reply, int *patience) {
    /* A reply is too short for a run of 254. `length` is -1 before the first run. */
    int length = -1, run = 0, byte;
    while ((*patience)-- > 0 && (byte = line->get(line->device.context)) >= 0) {
        if (byte) {
            if (length >= 0 && length < REPLY_BYTES) reply[length] = (uint8_t)(run ? byte : 0);
            run = (run ? run : byte) - 1;
            length++;
            continue;
        }
        int body = length - CRC_BYTES;
        if (!run && body >= REPLY_HEADER_BYTES && length <= REPLY_BYTES &&
            checksum(0, reply, (size_t)body) == get_number(reply + body, CRC_BYTES))
            return body - REPLY_HEADER_BYTES;
        length = -1;
        run = 0;
    }
    return -1;
}

static status_t greet(line_t *line) {
    struct request request = { { OPEN }, REQUEST_HEADER_BYTES, NULL, 0, { 0 } };
    uint8_t reply[REPLY_BYTES];
    for (int tries = 0; tries < TRIES; tries++) {
        line->put(line->device.context, 0);
        put_frame(line, &request, CONNECTION);
        for (int patience = NOISE_BYTES, length; (length = get_frame(line, reply, &patience)) >= 0;)
            if (reply[0] == OPENED && get_number(reply + 3, 2) == CONNECTION) {
                line->sequence = (uint16_t)get_number(reply + 1, 2);
                int is_known = length == GREETING_BYTES && reply[REPLY_HEADER_BYTES] == VERSION;
                return is_known ? {{ NAME }}_OK : {{ NAME }}_WRONG_DESIGN;
            }
    }
    return {{ NAME }}_SILENT;
}

/* After a failure nobody knows which number the board expects, so the line stays closed. */
static status_t exchange(line_t *line, struct request *request, uint8_t *payload, int wanted) {
    uint8_t reply[REPLY_BYTES];
    if (line->failure) return line->failure;
    for (int tries = 0; tries < TRIES; tries++) {
        put_frame(line, request, line->sequence);
        for (int patience = NOISE_BYTES, length; (length = get_frame(line, reply, &patience)) >= 0;) {
            if (get_number(reply + 3, 2) != CONNECTION) return line->failure = {{ NAME }}_WAS_RESET;
            if (reply[0] == OPENED || get_number(reply + 1, 2) != line->sequence) continue;
            if (reply[0] == OUT_OF_ORDER) return line->failure = {{ NAME }}_WAS_RESET;
            line->sequence++;
            /* The board keeps answers, but not what it read: ask again under the next number. */
            if (reply[0] == REPEAT && (request->head[0] & 3) == READ) break;
            if (length < wanted) return line->failure = {{ NAME }}_WRONG_DESIGN;
            if (wanted) memcpy(payload, reply + REPLY_HEADER_BYTES, (size_t)wanted);
            return {{ NAME }}_OK;
        }
        line->put(line->device.context, 0);
    }
    return line->failure = {{ NAME }}_SILENT;
}

/* `length` is a power of two. */
static status_t transfer(device_t *device, int opcode, uint32_t offset, uint8_t *data, int length) {
    int reads = (opcode & 3) == READ;
    struct request request = {
        { 0 }, REQUEST_HEADER_BYTES + ADDRESS_BYTES, data, reads ? 0 : (size_t)length, { 0 }
    };
    for (int size = 1; size < length; size *= 2) opcode += 1 << SIZE_SHIFT;
    request.head[0] = (uint8_t)opcode;
    put_number(request.head + REQUEST_HEADER_BYTES, offset / 4, ADDRESS_BYTES);
    return exchange((line_t *)device, &request, data, reads ? length : 0);
}

/* A board has its sample store where an exported core has DROPPED, CONTROL and the like. */
static int is_on_a_board(uint32_t offset) {
    return offset < {{ NAME }}_REG_DROPPED || offset >= {{ NAME }}_REG_OUTPUT_LOW(0);
}

static status_t read_on_line(device_t *device, uint32_t offset, uint32_t *word) {
    uint8_t data[4];
    if (!is_on_a_board(offset)) return {{ NAME }}_OUT_OF_RANGE;
    status_t status = transfer(device, READ | WIDE, offset, data, 4);
    if (!status) *word = get_number(data, 4);
    return status;
}

static status_t write_on_line(device_t *device, uint32_t offset, uint32_t word) {
    uint8_t data[4];
    if (!is_on_a_board(offset)) return {{ NAME }}_OUT_OF_RANGE;
    put_number(data, word, 4);
    return transfer(device, WRITE | WIDE, offset, data, 4);
}

static status_t send_on_line(device_t *device, const uint8_t *header, const uint8_t *picture) {
    line_t *line = (line_t *)device;
    struct request request = {
        { SAMPLE }, REQUEST_HEADER_BYTES + {{ header_bytes }}, picture, {{ NAME }}_PICTURE_BYTES, { 0 }
    };
    if (device->sent != device->received) return {{ NAME }}_NO_ROOM;
    memcpy(request.head + REQUEST_HEADER_BYTES, header, {{ NAME }}_HEADER_BYTES);
    return exchange(line, &request, line->answer, sizeof line->answer);
}

static status_t receive_on_line(device_t *device, uint8_t *answer) {
    line_t *line = (line_t *)device;
    if (device->sent == device->received) return line->failure ? line->failure : {{ NAME }}_NOT_YET;
    memcpy(answer, line->answer, sizeof line->answer);
    return {{ NAME }}_OK;
}

static status_t move_on_line(device_t *device, uint32_t offset, uint32_t *count, weight_t *saved,
    const weight_t *loaded) {
    uint8_t data[BURST_BYTES];
    int words = BURST_BYTES / WEIGHT_BYTES, opcode = (saved ? READ : WRITE) | {{ 0 if weight_bits == 8 else "WIDE" }};
    while ((uint32_t)words > *count || (int)(offset / 4 % BLOCK_WORDS) + words > BLOCK_WORDS) words /= 2;
    *count = (uint32_t)words;
    for (int at = 0; !saved && at < words; at++)
        put_number(data + at * WEIGHT_BYTES, (uint32_t)loaded[at], WEIGHT_BYTES);
    status_t status = transfer(device, opcode, offset, data, words * WEIGHT_BYTES);
    for (int at = 0; saved && !status && at < words; at++)
        saved[at] = (weight_t)get_number(data + at * WEIGHT_BYTES, WEIGHT_BYTES);
    return status;
}

status_t {{ name }}_open_serial(line_t *line, {{ name }}_put_byte *put,
    {{ name }}_get_byte *get, void *context) {
    static const struct {{ name }}_transport serial = {
        read_on_line, write_on_line, send_on_line, receive_on_line, move_on_line
    };
    line_t opened = { { &serial, context, NULL, NULL, 0, 0 }, put, get, {{ NAME }}_OK, 0, { 0 } };
    *line = opened;
    line->failure = greet(line);
    return line->failure = {{ name }}_check_design(&line->device);
}
