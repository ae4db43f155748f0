// One block computes a batch's loss and its gradient, as compute.Loss defines them.
KERNEL(loss)(float *loss, Act *d_logits, const float *logits, const float *targets, const float *weights, float scale, int rows, int cols) {
  float sum = 0;
  for (int row = threadIdx.x; row < rows; row += blockDim.x) {
    const float *z = logits + row * cols, weight = weights[row];
    if (cols == 1) {
      float off = z[0] - targets[row];
      sum += weight * off * off;
      put(d_logits[row], 2 * scale * weight * off);
      continue;
    }
    float top = z[0], total = 0;
    for (int c = 1; c < cols; c++) top = fmaxf(top, z[c]);
    for (int c = 0; c < cols; c++) total += expf(z[c] - top);
    sum += weight * logf(total);
    for (int c = 0; c < cols; c++) {
      float wanted = fmaxf(0, 1 - fabsf(c - targets[row]));
      sum += weight * wanted * (top - z[c]);
      put(d_logits[row * cols + c], scale * weight * (expf(z[c] - top) / total - wanted));
    }
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) *loss += scale * sum;
}
