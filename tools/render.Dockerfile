# The render function: the fetch handler and the layer, with Chromium. See `make render-image`.
FROM public.ecr.aws/docker/library/python:3.13-slim-trixie

RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium fonts-liberation \
    && rm -rf /var/lib/apt/lists/*
COPY render-constraints.txt /tmp/
RUN pip install --no-cache-dir --constraint /tmp/render-constraints.txt playwright awslambdaric==4.2.3

COPY Library/python /opt/python
COPY FetchFunction /var/task
# Only /tmp can be written, and Chromium writes to its home.
ENV PYTHONPATH=/opt/python HOME=/tmp
WORKDIR /var/task
USER nobody
ENTRYPOINT ["python", "-m", "awslambdaric"]
CMD ["app.handler"]
