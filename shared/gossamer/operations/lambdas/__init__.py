"""What the Lambda functions share. They stand where the local runner does, and call the same stages."""
