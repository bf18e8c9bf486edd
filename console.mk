# The console in Chromium, reading a stack on ministack. It uses the tools of deploy.mk.

.PHONY: prove-console

prove-aws: prove-console

prove-console: $(TOOLS)/sam/installed $(TOOLS)/ministack/installed
	$(PROVE) tests/ui/test_stack.py
