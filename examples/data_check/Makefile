# Make trusts a target that exists, and dissim never leaves a partial one.
all: test.checked distances.npy

distances.npy: train.csv schema.yaml
	dissim compute train.csv -s schema.yaml -o $@ --layout condensed

# A failed check still writes its JUnit file, so the target is a stamp that only a pass makes.
test.checked: test.csv train.csv schema.yaml
	dissim check test.csv -s schema.yaml --against train.csv --junit checks.xml
	touch $@
