install(TARGETS profkit_cli)
