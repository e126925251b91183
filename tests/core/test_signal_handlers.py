from support import posix_only, python


@posix_only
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


def test_ctrl_c_while_an_index_is_being_released_is_not_lost(tmp_path):
    code = """
        import signal, sys, time, lucene_bm25 as lb
        signal.signal(signal.SIGINT, signal.default_int_handler)
        index, call = lb.Index.build(["cat"], sys.argv[1]), lb.engine.Engine.call

        def interrupted(engine, op, **request):
            lb.engine.Engine.call = call
            call(engine, op, **request)
            signal.raise_signal(signal.SIGINT)

        lb.engine.Engine.call = interrupted
        try:
            index.close()
            for _ in range(1000):
                time.sleep(0.01)
        except KeyboardInterrupt:
            print("interrupted")
    """
    done = python(code, tmp_path)
    assert (done.stdout, done.stderr) == ("interrupted\n", "")
