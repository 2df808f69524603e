import io

HOSTILE = ['a"]\n[Result "0-1', "'''\\u0041\\\"\n[2] # \x00\x7f é😀:|"]


def exported(lab, format, matches=None):
    lab.export_file(text := io.StringIO(), matches, format=format)
    return text.getvalue()


def counts(done):
    return len(done.matches), done.duplicates, len(done.refused)


def only(lab, text, **options):
    done = lab.import_file(text.encode(), **options)
    assert counts(done) == (1, 0, 0), list(done.refused)
    return done.matches[0]


def cause(lab, text, **options):
    done = lab.import_file(text.encode(), **options)
    assert counts(done) == (0, 0, 1)
    return done.refused[0].cause
