# `sam build` enters here, from the project's folder.
build-Library:
	@$(MAKE) --silent layer ARCHITECTURE=x86_64
