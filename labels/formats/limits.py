"""The most that a file may hold. docs/files.md states these figures."""

MAX_ROW_CHARACTERS = 16_000_000
MAX_COLUMNS = 10_000
# In another tool's export: the names under which people's answers stand.
MAX_QUESTIONS = 200
MAX_NESTING = 50
MAX_ID_LENGTH = 255
MAX_NAME_LENGTH = 150
# The most rows that one request may carry. An upload has a limit of its own.
MAX_BODY_BYTES = 50_000_000
MAX_FILES_IN_A_ZIP = 500_000
MAX_IMAGE_BYTES = 12_000_000
MAX_SHEET_ROWS = 1_048_576
# A workbook keeps its texts in one list, which is read into memory.
MAX_WORKBOOK_TEXT = 200_000_000
# A packed file may unpack to this many times its size, or to the second figure if that is more.
MAX_PACKING_RATIO = 200
FREELY_UNPACKED_BYTES = 100_000_000

# A block ends at whichever comes first, so that wide rows and images take no more memory.
BLOCK_ROWS = 2_000
BLOCK_CHARACTERS = 2_000_000
