//! Mancala networks: encoding, file format, ONNX graphs and evaluators.
