"""The sizes past which input is refused; the manual's page on files lists them."""

RECORD_BYTES = 32 << 20
KEPT_OF_OVERSIZED_RECORD = 64 << 10
NESTING_LEVELS = 256
DOCUMENT_BYTES = 1 << 30
