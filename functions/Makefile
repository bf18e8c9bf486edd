# `sam build` enters here, from a copy of a function's folder. The rest of its code is in the layer.
build-%:
	@cp app.py "$(ARTIFACTS_DIR)"
