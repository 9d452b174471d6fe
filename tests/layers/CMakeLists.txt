plumb_script_test(layers test_layers.py)
