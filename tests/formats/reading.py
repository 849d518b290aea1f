from labels.formats import FileOptions, ItemFile, ReviewFile, decode_data, open_table


def read_items(path, *, fields=None, classes=(), **options):
    options = FileOptions(**options)
    table = open_table(path, options, classes)
    return ItemFile(table, options, fields=fields or {}, classes=classes)


def read_reviews(path, classes=("ok", "scam"), **options):
    options = FileOptions(**options)
    return ReviewFile(open_table(path, options, classes), options, classes=classes)


def contents(file):
    return [(record.id, decode_data(record.data), record.label) for record in file]
