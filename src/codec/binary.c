#include "codec/binary.h"

#include <limits.h>
#include <openssl/evp.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/text.h"

char *base64_decode(struct arena *arena, const char *encoded, size_t *length, struct error *error)
{
    size_t encoded_length = strlen(encoded);
    unsigned char *decoded = arena_alloc(arena, encoded_length + 1, 1);
    EVP_ENCODE_CTX *decoder = EVP_ENCODE_CTX_new();
    int body = 0;
    int tail = 0;

    EVP_DecodeInit(decoder);

    /* OpenSSL would take the dash of unencoded PEM for the end of the data. */
    bool valid = encoded_length < INT_MAX && !strchr(encoded, '-') &&
                 EVP_DecodeUpdate(decoder, decoded, &body, (const unsigned char *)encoded,
                                  (int)encoded_length) >= 0 &&
                 EVP_DecodeFinal(decoder, decoded + body, &tail) >= 0;

    EVP_ENCODE_CTX_free(decoder);
    if (!valid) {
        error_set(error, "not valid base64");
        return NULL;
    }
    *length = (size_t)body + (size_t)tail;
    return (char *)decoded;
}

char *gunzip_text(struct arena *arena, const char *bytes, size_t length, size_t longest,
                  struct error *error)
{
    enum {
        GZIP_WINDOW_BITS = 16 + MAX_WBITS
    };
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)MIN(length, UINT_MAX)};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    struct text plain = {0};
    char *result = NULL;

    while (status == Z_OK && plain.length <= longest) {
        Bytef chunk[16384];

        stream.next_out = chunk;
        stream.avail_out = sizeof(chunk);
        status = inflate(&stream, Z_NO_FLUSH);
        text_append_bytes(&plain, chunk, sizeof(chunk) - stream.avail_out);
        if (status == Z_STREAM_END && stream.avail_in)
            status = inflateReset(&stream); /* a file may have several members */
    }
    if (plain.length > longest)
        error_set(error, "it unpacks to more than %zu MiB", longest >> 20);
    else if (status != Z_STREAM_END)
        error_set(error, "not valid gzip: %s", stream.msg ? stream.msg : "it is cut short");
    else if (strlen(text_string(&plain)) != plain.length)
        error_set(error, "what it unpacks to is not UTF-8 text");
    else
        result = arena_copy(arena, text_string(&plain));
    inflateEnd(&stream);
    text_free(&plain);
    return result;
}
