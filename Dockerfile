FROM python:3.12-slim

COPY requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source && rm -r /source \
    && useradd --create-home --uid 1000 playground \
    && install -d -o playground /data

USER playground
WORKDIR /home/playground
ENV MLP_PLAYGROUND_HOME=/data
VOLUME /data
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD \
    ["python", "-c", "import urllib.request as r; r.urlopen('http://localhost:8501/_stcore/health')"]
# The welcome message would ask an outside service for this machine's address.
CMD ["mlp-playground", "--server.address=0.0.0.0", "--server.headless=true", \
    "--logger.hideWelcomeMessage=true"]
