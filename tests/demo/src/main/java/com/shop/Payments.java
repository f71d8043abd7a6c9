package com.shop;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** It forgets to remove a payment that the bank has declined, unless {@code -Dshop.mended=true}. */
public final class Payments {
  private static final boolean IS_MENDED = Boolean.getBoolean("shop.mended");

  private final Map<Long, Payment> inFlight = new ConcurrentHashMap<>();

  private static final class Payment {
    final byte[] request;

    Payment(int price) {
      request = new byte[price];
    }
  }

  /** Whether the bank has taken the payment. It declines each fourth. */
  public boolean charge(long order, int price) {
    inFlight.put(order, new Payment(price));
    boolean isTaken = order % 4 != 0 && inFlight.get(order).request.length > 0;
    if (isTaken || IS_MENDED) {
      inFlight.remove(order);
    }
    return isTaken;
  }
}
