FROM python:3.11-slim

ENV GHIRBAL_HOME=/data HF_HOME=/data/encoders NUMBA_CACHE_DIR=/tmp/numba PYTHONUNBUFFERED=1
RUN useradd --uid 1000 --create-home ghirbal && install -d -o ghirbal -m 700 /data

# PyPI's torch carries its own CUDA libraries, so this one image serves with a GPU and without.
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source[s3]" && rm -r /source

USER ghirbal
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["ghirbal"]
CMD ["web", "--bind", "0.0.0.0:8000"]
