"""How much memory each part of the server may hold. All are charged in real bytes."""

MB = 2**20

# In the server
UPLOADS_BYTES = 400 * MB  # packed tables, and predictions to download
DATASETS_BYTES = 450 * MB  # the largest table and its inputs must fit side by side
SPARED_BYTES = 20 * MB  # larger data sets leave memory before a large file is read
ANSWERS_BYTES = 50 * MB  # for test rows; the most is 100,000 rows of 100 classes
RECENT_RUNS_BYTES = 73 * MB  # the largest run, while it trains further, has two checkpoints of 36
UNSAVED_RUNS_BYTES = 300 * MB  # while the store fails
TRAINING_BYTES = 300 * MB  # the checkpoints and tables of all runs in training
SHARED_SLICES_BYTES = 80 * MB
WRITTEN_BYTES = 10 * MB  # checkpoints as stored, which identical runs save one after another
SMALL_WORK_BYTES = 50 * MB  # work that needs more is done one piece at a time

# In other processes
WORKER_CACHE_BYTES = 100 * MB  # data sets and networks, in each worker
WORKER_BYTES = 1500 * MB  # with its libraries; one that holds more after a call is replaced
BASELINE_BYTES = 1000 * MB  # of address space, beyond the libraries
