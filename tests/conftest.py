import signal

# A shell's `&` and nohup make a process ignore these, and the runs that tests interrupt inherit it.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
