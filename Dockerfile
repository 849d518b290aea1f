FROM python:3.15-slim

COPY . /source
RUN pip install --no-cache-dir --only-binary :all: --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --create-home reviewflow \
    && install -d -o reviewflow -m 700 /data

USER reviewflow
ENV REVIEWFLOW_HOME=/data
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["reviewflow"]
CMD ["serve", "--bind", "0.0.0.0:8000"]
