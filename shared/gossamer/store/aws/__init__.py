"""The deployed backend: DynamoDB, SQS and S3."""
