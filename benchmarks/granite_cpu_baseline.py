"""A plain Transformers loop: `python granite_cpu_baseline.py WEIGHTS THREADS IMAGE...` prints each response as JSON."""

import json
import sys

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

if __name__ == "__main__":
    weights_directory, thread_count, *image_paths = sys.argv[1:]
    torch.set_num_threads(int(thread_count))
    processor = AutoProcessor.from_pretrained(weights_directory)
    model = AutoModelForImageTextToText.from_pretrained(weights_directory, dtype=torch.float32)
    for path in image_paths:
        content = [
            {"type": "image", "image": Image.open(path).convert("RGB")},
            {"type": "text", "text": "Convert this page to docling."},
        ]
        inputs = processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        )
        token_ids = model.generate(**inputs, max_new_tokens=7000, do_sample=False, use_cache=True)
        print(json.dumps(processor.decode(token_ids[0, inputs["input_ids"].shape[1] : -1])))
