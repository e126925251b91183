import os

import pytest
from support import python


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_the_jvm_survives_a_library_that_resets_its_handler_as_ray_does_on_shutdown():
    code = """
        import signal, lucene_bm25 as lb
        index = lb.Index.build(["cat"])
        signal.signal(signal.SIGSEGV, signal.SIG_DFL)
        index.search("cat")
        from jnius import JavaException, autoclass
        try:
            autoclass("java.lang.String").copyValueOf(None)  # the JVM finds this null by a SIGSEGV
        except JavaException as error:
            print(error.classname)
    """
    assert python(code).stdout == "java.lang.NullPointerException\n"
